"""Patterns from the user's own files, which run under a time limit so that none can hang steplog."""

import time
from collections.abc import Iterator
from typing import Any, Self

_MOST_SECONDS = 0.5  # of processor time that a rule may have in hand
_SECONDS_FOR_EACH_USE = 0.001


class TimeLimit:
    """The time that the patterns of one rule have. Once it is spent they match nothing, and `faults` says so."""

    def __init__(self, label: str, faults: list[str]) -> None:
        self._label = label
        self._faults = faults
        self._seconds = _MOST_SECONDS

    def run(self, method: str, pattern: "UserPattern", *arguments: Any) -> Any:
        import regex  # slow to import, and few users have patterns of their own

        if self._seconds <= 0:
            return None
        allowed, started = min(self._seconds + _SECONDS_FOR_EACH_USE, _MOST_SECONDS), time.thread_time()
        try:
            found = getattr(regex.compile(str(pattern), pattern.flags), method)(*arguments, timeout=allowed)
            found = list(found) if method == "finditer" else found
            self._seconds = allowed - (time.thread_time() - started)
        except (TimeoutError, MemoryError):
            found, self._seconds = None, 0
        if self._seconds <= 0:
            self._faults.append(f"{self._label} is too slow and was left out: look for nested repeats in its patterns")
        return found


class UserPattern(str):
    """A pattern's text, which also answers as a compiled one does."""

    limit: TimeLimit
    flags = 0

    def limited_by(self, limit: TimeLimit) -> Self:
        self.limit = limit
        return self

    def with_flags(self, flags: int) -> Self:
        self.flags = flags
        return self

    @property
    def groupindex(self) -> Any:
        import regex

        return regex.compile(str(self)).groupindex

    def search(self, *arguments: Any) -> Any:
        return self.limit.run("search", self, *arguments)

    def match(self, *arguments: Any) -> Any:
        return self.limit.run("match", self, *arguments)

    def fullmatch(self, *arguments: Any) -> Any:
        return self.limit.run("fullmatch", self, *arguments)

    def finditer(self, *arguments: Any) -> Iterator[Any]:
        return iter(self.limit.run("finditer", self, *arguments) or ())
