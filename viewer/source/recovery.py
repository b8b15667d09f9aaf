"""Give a flattened log its line ends back. Only spaces change, so every offset stays what it was.

The shapes in `recovery.toml` tell whether one long line is a flattened log, and where to cut it. A pattern made of
them matches a space that was a line end, and then as much of the next line as must stay together.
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
# The text is cut in windows at fixed offsets. That keeps the result independent of how the bytes arrived,
# bounds what any pattern can cost, and lets go of the GIL between windows.
WINDOW_SIZE = 8 << 10
_LOOK_AHEAD = 2 << 10
_LOOK_BEHIND = 64
_LF = ord("\n")
_SPACE = ord(" ")


class ShapeRole(enum.StrEnum):
    """The tables of `recovery.toml`. All but `RECORD` are also the names of groups, in the order they are tried."""

    RECORD = "record"  # begins every line of its log
    LINE = "line"  # a whole line
    START = "start"  # begins a line
    HINT = "hint"  # begins a line, but is too common in other text to show that a log is flattened
    END = "end"  # ends a line


class LineShape(NamedTuple):
    role: ShapeRole
    name: str
    patterns: tuple[bytes, ...]
    examples: tuple[str, ...]
    counterexamples: tuple[str, ...]

    @property
    def pattern(self) -> bytes:
        return b"|".join(self.patterns)


@functools.cache
def load_shapes() -> tuple[LineShape, ...]:
    (tables,) = load_shipped([resource_folder() / "recovery.toml"])
    return tuple(
        LineShape(
            role,
            table.require("name", str),
            tuple(pattern.encode() for pattern in table.strings("patterns")),
            table.strings("examples"),
            table.strings("counterexamples"),
        )
        for role in ShapeRole
        for table in tables.tables(role)
    )


def record_starts(shape: LineShape, lead: bytes = b"") -> bytes:
    return b" %b%b(?:%b)" % (_COLOURS, lead, shape.pattern)


@functools.cache
def tool_starts() -> bytes:
    """The pattern for logs whose lines share no prefix: every shape with which a tool prints."""

    def group(role: ShapeRole) -> bytes:
        patterns = b"|".join(shape.pattern for shape in load_shapes() if shape.role is role)
        return b"(?P<%b>%b)%b" % (
            role.encode(),
            patterns,
            _WORD_END if role in (ShapeRole.LINE, ShapeRole.END) else b"",
        )

    return b" %b(?:%b)" % (_COLOURS, b"|".join(group(role) for role in ShapeRole if role is not ShapeRole.RECORD))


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
    tool_lines = sum(match.lastgroup in (ShapeRole.LINE, ShapeRole.START) for match in re.finditer(tool_starts(), text))
    if has_records and 2 * len(stamps) >= tool_lines:
        return record_starts(shape)
    return tool_starts() if tool_lines >= needed else None


def _commonest_record(text: bytes) -> tuple[LineShape, list[int]]:
    """The record shape that fits best, and where it matches."""
    found = [
        (shape, [match.start() for match in re.finditer(record_starts(shape), text)])
        for shape in load_shapes()
        if shape.role is ShapeRole.RECORD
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


class LineRecovery:
    """Cuts the first line of a stream. Any lines after it never lost their ends, and pass unchanged."""

    def __init__(self, line_starts: bytes) -> None:
        self._pattern = re.compile(line_starts)
        self._behind = b" "  # so that a shape can match at the very start
        self._waiting = b""
        self._resume = -1  # where matching goes on, counted from the start of `_waiting`
        self._is_past_first_line = False

    def feed(self, data: bytes) -> bytes:
        """Take more text, and return as much as no later text can change."""
        if self._is_past_first_line:
            return data
        waiting = self._waiting + data
        line_end = waiting.find(b"\n")
        length = len(waiting) if line_end < 0 else line_end
        settled = []
        start = 0
        while length - start >= WINDOW_SIZE + _LOOK_AHEAD:
            text, self._resume = self._cut(waiting[start : start + WINDOW_SIZE + _LOOK_AHEAD], WINDOW_SIZE)
            settled.append(text)
            start += len(text)
            self._behind = waiting[start - _LOOK_BEHIND : start]
        self._waiting = waiting[start:length]
        if line_end >= 0:
            settled += [self.unsettled(), waiting[line_end:]]
            self._waiting, self._is_past_first_line = b"", True
        return b"".join(settled)

    def unsettled(self) -> bytes:
        """The text that `feed` still holds, cut as it would be if nothing followed."""
        return self._cut(self._waiting, len(self._waiting))[0]

    def _cut(self, window: bytes, size: int) -> tuple[bytes, int]:
        """Cut the first `size` bytes of `window`, or up to the end of a match that straddles them."""
        text = self._behind + window
        origin = len(self._behind)
        limit = origin + size
        lines = bytearray(text)
        resume = limit
        for match in self._pattern.finditer(text, origin + self._resume):
            start, end = match.span()
            if start >= limit:
                break
            if match.lastgroup != ShapeRole.END:
                lines[start] = _LF
            resume = max(limit, end)
            if match.lastgroup in (ShapeRole.LINE, ShapeRole.END) and end < len(text) and text[end] == _SPACE:
                lines[end] = _LF
                if end >= limit:
                    # The space just cut belongs to this window, and the next match may begin with it.
                    return bytes(lines[origin : end + 1]), -1
        return bytes(lines[origin:resume]), 0
