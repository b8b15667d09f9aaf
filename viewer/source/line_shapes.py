"""Decide whether one long line is a flattened log, and by which of the shapes in `recovery.toml` to cut it.

A pattern made here matches a space that was a line end, and then as much of the next line as must stay
together. Its groups say more: see `Kind`.
"""

import enum
import functools
import re
from typing import NamedTuple

from viewer.support.datafile import load_shipped
from viewer.support.folders import resource_folder

_FEWEST_LINES = 5
_LONGEST_MEAN_LINE = 2000  # bytes; with shapes rarer than this, the line is an honest one that quotes a few
_LONGEST_LEAD = 160  # bytes before a record's stamp
_COLOURS = rb"(?:\x1b\[[0-9;]{0,20}m){0,4}"
_WORD_END = rb"(?![^ \r\n])"
_STRUCTURED_DATA = rb'\s*(?:\{\s*"|\[\s*["{]|\[\s*\[|\[\s*[-\d.]+\s*,|<[?!]|<\w+[ >])'


class Kind(enum.StrEnum):
    """The tables of `recovery.toml`. All but `RECORD` are also the names of groups, in the order they are tried."""

    RECORD = "record"  # begins every line of its log
    LINE = "line"  # a whole line
    START = "start"  # begins a line
    HINT = "hint"  # begins a line, but is too common in other text to show that a log is flattened
    END = "end"  # ends a line


class Shape(NamedTuple):
    kind: Kind
    name: str
    patterns: tuple[bytes, ...]
    examples: tuple[str, ...]
    counterexamples: tuple[str, ...]

    @property
    def pattern(self) -> bytes:
        return b"|".join(self.patterns)


@functools.cache
def load_shapes() -> tuple[Shape, ...]:
    (tables,) = load_shipped([resource_folder() / "recovery.toml"])
    return tuple(
        Shape(
            kind,
            table.require("name", str),
            tuple(pattern.encode() for pattern in table.strings("patterns")),
            table.strings("examples"),
            table.strings("counterexamples"),
        )
        for kind in Kind
        for table in tables.tables(kind)
    )


def record_starts(shape: Shape, lead: bytes = b"") -> bytes:
    return b" %b%b(?:%b)" % (_COLOURS, lead, shape.pattern)


@functools.cache
def tool_starts() -> bytes:
    """The pattern for logs whose lines share no prefix: every shape with which a tool prints."""

    def group(kind: Kind) -> bytes:
        patterns = b"|".join(shape.pattern for shape in load_shapes() if shape.kind is kind)
        return b"(?P<%b>%b)%b" % (kind.encode(), patterns, _WORD_END if kind in (Kind.LINE, Kind.END) else b"")

    return b" %b(?:%b)" % (_COLOURS, b"|".join(group(kind) for kind in Kind if kind is not Kind.RECORD))


def choose_line_starts(sample: bytes) -> bytes | None:
    """The pattern that recovers the line which begins with `sample`, or None if it is to be left alone."""
    needed = max(_FEWEST_LINES, len(sample) // _LONGEST_MEAN_LINE)
    if sample.count(b" ") < needed or re.match(_STRUCTURED_DATA, sample):
        return None
    text = b" " + sample
    shape, stamps = _commonest_record(text)
    has_records = len(stamps) >= needed
    if has_records and stamps[0] <= _LONGEST_LEAD and 2 * stamps[-1] > len(text):
        return record_starts(shape, _lead(text, stamps))
    tool_lines = sum(match.lastgroup in (Kind.LINE, Kind.START) for match in re.finditer(tool_starts(), text))
    if has_records and 2 * len(stamps) >= tool_lines:
        return record_starts(shape)
    return tool_starts() if tool_lines >= needed else None


def _commonest_record(text: bytes) -> tuple[Shape, list[int]]:
    """The record shape that fits best, and where it matches."""
    found = [
        (shape, [match.start() for match in re.finditer(record_starts(shape), text)])
        for shape in load_shapes()
        if shape.kind is Kind.RECORD
    ]
    # Narrow shapes come first and win a near tie: what only a wider one finds is a time quoted in a message.
    # One that opens the text wins even where every line quotes a time of its own.
    most = max(len(stamps) for _, stamps in found)
    found.sort(key=lambda entry: entry[1][:1] != [0])
    return next((shape, stamps) for shape, stamps in found if len(stamps) >= most * (0.4 if stamps[:1] == [0] else 0.8))


def _lead(text: bytes, stamps: list[int]) -> bytes:
    """A pattern for the words that precede each stamp, where lines begin with a job's or a container's name."""
    words = text[: stamps[0]].split()
    if not words or 2 * text.count(b" %b " % words[0]) < len(stamps):
        return b""
    opening = b" ".join(words[:2])
    if 2 * text.count(b" %b " % opening) < len(stamps):
        opening = words[0]
    return rb"(?:%b (?:.{0,%d}? )??)?" % (re.escape(opening), _LONGEST_LEAD)
