"""Where find goes next. Each match is a stop of its own, however many a line holds."""

from collections import deque
from itertools import takewhile
from typing import NamedTuple

from viewer.index import Lines
from viewer.query import CompiledPattern, Matches, Rows, spans_in_line
from viewer.ui.background.task import Job


class FindStart(NamedTuple):
    """Where to look from."""

    line: int
    column: int | None  # of the match to leave; None takes in the whole line forwards, and none of it backwards
    backwards: bool


class FindStop(NamedTuple):
    """The match to go to."""

    line: int
    columns: tuple[int, int]
    has_wrapped: bool


def next_match(
    pattern: CompiledPattern, lines: Lines, matches: Matches, shown: Rows | None, start: FindStart, *, may_wrap: bool
) -> Job[FindStop | None]:
    """Only lines in `shown` count, where that is given."""
    yield 0.0
    is_on_show = shown is None or shown.shows(start.line)
    if is_on_show and matches.is_match(start.line) and (columns := _next_in_line(pattern, lines, start)):
        return FindStop(start.line, columns, has_wrapped=False)
    step = -1 if start.backwards else 1
    origins = [start.line + step, len(lines) - 1 if start.backwards else 0]
    for has_wrapped, origin in enumerate(origins[: 1 + may_wrap]):
        line = _nearest(matches, origin, step)
        while line is not None and shown is not None and not shown.shows(line):
            yield 0.0
            beyond = _nearest(shown, line, step)
            line = None if beyond is None else _nearest(matches, beyond, step)
        if line is not None:
            entry = FindStart(line, lines.width(line) if start.backwards else None, start.backwards)
            return FindStop(line, _next_in_line(pattern, lines, entry) or (0, 0), bool(has_wrapped))
    return None


def _nearest(rows: Rows, line: int, step: int) -> int | None:
    """The first line of `rows` from `line` on, in the direction of `step`."""
    row = rows.row_of(line) if step > 0 else rows.row_of(line + 1) - 1
    return rows.line_at(row) if 0 <= row < len(rows) else None


def _next_in_line(pattern: CompiledPattern, lines: Lines, start: FindStart) -> tuple[int, int] | None:
    column = start.column
    if not start.backwards:
        return next(spans_in_line(pattern, lines, start.line, 0 if column is None else column + 1), None)
    if column is None:
        return None
    # Looking back in growing steps spares a giant line being searched from its start for each match.
    reach = 1 << 12
    while True:
        spans = spans_in_line(pattern, lines, start.line, max(0, column - reach))
        if last := deque(takewhile(lambda span: span[0] < column, spans), maxlen=1):
            return last[0]
        if reach >= column:
            return None
        reach *= 16
