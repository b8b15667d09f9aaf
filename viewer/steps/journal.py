"""A dictionary that can go back to its last commit."""

from typing import TypeVar

_Key = TypeVar("_Key")
_Value = TypeVar("_Value")


class Journal(dict[_Key, _Value]):
    """Read it as any dictionary, and change it with `put` alone. No value may be None."""

    def __init__(self) -> None:
        self._overwritten: dict[_Key, _Value | None] = {}

    def put(self, key: _Key, value: _Value) -> None:
        self._overwritten.setdefault(key, self.get(key))
        self[key] = value

    def commit(self) -> None:
        self._overwritten.clear()

    def rollback(self) -> None:
        for key, value in self._overwritten.items():
            if value is None:
                del self[key]
            else:
                self[key] = value
        self._overwritten.clear()
