"""Read values from stored JSON, which people edit."""

from typing import TypeVar

_Value = TypeVar("_Value")


def value_of(stored: object, key: str, default: _Value) -> _Value:
    """What is stored under `key`, if it is of the default's type."""
    value = stored.get(key) if isinstance(stored, dict) else None
    return value if isinstance(value, type(default)) and type(value) is type(default) else default


def items_of(stored: object, key: str, kind: type[_Value]) -> list[_Value]:
    items: list[object] = value_of(stored, key, [])
    return [item for item in items if isinstance(item, kind)]
