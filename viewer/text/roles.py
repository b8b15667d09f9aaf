"""What a highlighted piece of text is. A theme gives each role its colour."""

from enum import Enum, auto
from typing import NamedTuple


class TextRole(Enum):
    DIMMED = auto()
    ERROR = auto()
    WARNING = auto()
    SUCCESS = auto()
    INFO = auto()
    NUMBER = auto()
    STRING = auto()
    PATH = auto()
    LINK = auto()
    KEYWORD = auto()
    ADDED = auto()
    REMOVED = auto()
    TITLE = auto()


class Highlight(NamedTuple):
    start: int
    end: int
    role: TextRole
