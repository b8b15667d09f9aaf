"""The current line and the selection. Both are kept as lines and columns, so no scrolling or folding moves them."""

import re
from enum import Enum, auto
from typing import NamedTuple

from viewer.index import Lines

Place = tuple[int, int]  # a line, and a column of its visible text

_WORD_REACH = 1000
_WORD = re.compile(r"\w[\w\u0300-\u036f]*")  # with its combining accents
_WORD_OR_GAP = re.compile(rf"{_WORD.pattern}|\s+|.")


class Selection(NamedTuple):
    start: Place
    end: Place  # just after its last character


class Unit(Enum):
    CHARACTER = auto()
    WORD = auto()
    LINE = auto()


class Cursor:
    def __init__(self) -> None:
        self.place: Place = (0, 0)
        self.selection: Selection | None = None
        self.unit = Unit.CHARACTER
        self.columns: tuple[int, int] | None = None  # those that the last jump aimed at
        self._origin: Selection | None = None  # the unit at which selecting began

    @property
    def line(self) -> int:
        return self.place[0]

    def put(self, place: Place, columns: tuple[int, int] | None = None) -> None:
        self.place, self.columns = place, columns
        self.selection = self._origin = None
        self.unit = Unit.CHARACTER

    def begin(self, lines: Lines, place: Place, unit: Unit) -> None:
        """Select the word or the line at a place, and go on selecting by that unit."""
        self.put(place)
        self.unit = unit
        self.extend(lines, place)

    def extend(self, lines: Lines, place: Place) -> None:
        here = self.place if self.line < len(lines) else place  # the log may have shrunk under it
        self._origin = origin = self._origin or span_at(lines, here, self.unit)
        reached = span_at(lines, place, self.unit)
        start, end = min(origin.start, reached.start), max(origin.end, reached.end)
        self.place = place
        self.selection = Selection(start, end) if start != end else None


def span_at(lines: Lines, place: Place, unit: Unit) -> Selection:
    line, column = place
    if unit is Unit.CHARACTER:
        return Selection(place, place)
    if unit is Unit.LINE:
        return Selection((line, 0), (line, lines.width(line)))
    start, text = text_around(lines, place)
    for word in _WORD_OR_GAP.finditer(text):
        if start + word.end() > column or word.end() == len(text):
            return Selection((line, start + word.start()), (line, start + word.end()))
    return Selection(place, place)


def word_at(lines: Lines, place: Place) -> str:
    """The word at a place, or else the next one on its line."""
    start, text = text_around(lines, place)
    return next((word[0] for word in _WORD.finditer(text) if start + word.end() > place[1]), "")


def text_around(lines: Lines, place: Place) -> tuple[int, str]:
    """A bounded slice of a line, and the column at which it starts."""
    line, column = place
    start = max(0, column - _WORD_REACH)
    return start, "".join(lines.pieces(line, start, column + _WORD_REACH))
