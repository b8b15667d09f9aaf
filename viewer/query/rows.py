"""Which lines are on show. A *row* is a position among them; the view never learns what removed the others."""

from bisect import bisect_right
from collections.abc import Iterable
from typing import Protocol

import numpy as np

from viewer.index.newlines import Positions

Range = tuple[int, int]  # the first and the last line, both included


class Rows(Protocol):
    """Immutable, and safe on any thread."""

    def __len__(self) -> int: ...

    def line_at(self, row: int) -> int:
        """Raises `IndexError` for a row that does not exist."""

    def row_of(self, line: int) -> int:
        """The row of the first shown line at or after `line`; `len(self)` if there is none."""

    def shows(self, line: int) -> bool:
        return self.row_of(line + 1) > self.row_of(line)

    def lines(self, start_row: int, stop_row: int) -> list[int]:
        """The lines of those rows in the range that exist."""
        lines: list[int] = self.line_array(start_row, stop_row).tolist()
        return lines

    def line_array(self, start_row: int, stop_row: int) -> Positions:
        rows = range(max(start_row, 0), min(stop_row, len(self)))
        if rows and (first := self.line_at(rows[0])) + len(rows) - 1 == self.line_at(rows[-1]):
            return np.arange(first, first + len(rows))
        return np.fromiter(map(self.line_at, rows), np.int64, len(rows))


def check_row(row: int, count: int) -> None:
    if not 0 <= row < count:
        raise IndexError(f"no row {row} among {count}")


def merge_ranges(ranges: Iterable[Range]) -> list[Range]:
    """The same lines, as ordered ranges that neither overlap nor touch."""
    merged: list[Range] = []
    for first, last in sorted(ranges):
        if last < first:
            continue
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = (merged[-1][0], max(merged[-1][1], last))
        else:
            merged.append((first, last))
    return merged


class AllRows(Rows):
    def __init__(self, count: int) -> None:
        self._count = count

    def __len__(self) -> int:
        return self._count

    def line_at(self, row: int) -> int:
        check_row(row, self._count)
        return row

    def row_of(self, line: int) -> int:
        return min(max(line, 0), self._count)


class FoldedRows(Rows):
    """A log of `count` lines without the `hidden` ranges, which may nest or overlap."""

    def __init__(self, count: int, hidden: Iterable[Range]) -> None:
        self._count = count
        self._folds = merge_ranges((max(int(first), 0), min(int(last), count - 1)) for first, last in hidden)
        self._rows_after: list[int] = []  # of the line that follows each fold
        self._hidden_before = [0]  # each fold, and then the end
        for first, last in self._folds:
            self._rows_after.append(first - self._hidden_before[-1])
            self._hidden_before.append(self._hidden_before[-1] + last - first + 1)

    def __len__(self) -> int:
        return self._count - self._hidden_before[-1]

    def line_at(self, row: int) -> int:
        check_row(row, len(self))
        return row + self._hidden_before[bisect_right(self._rows_after, row)]

    def row_of(self, line: int) -> int:
        line = min(max(line, 0), self._count)
        begun = bisect_right(self._folds, (line, self._count))
        if begun and line <= self._folds[begun - 1][1]:
            return self._rows_after[begun - 1]
        return line - self._hidden_before[begun]


class RevealedRows(Rows):
    """`rows` with some gaps opened. The `extra` ranges must lie within the log."""

    def __init__(self, rows: Rows, extra: Iterable[Range]) -> None:
        self._rows = rows
        self._opened = merge_ranges((max(int(first), 0), int(last)) for first, last in extra)
        self._first_lines = [first for first, _ in self._opened]
        self._first_rows: list[int] = []
        self._added_before = [0]  # each opened range, and then the end
        for first, last in self._opened:
            start_row, stop_row = rows.row_of(first), rows.row_of(last + 1)
            self._first_rows.append(start_row + self._added_before[-1])
            self._added_before.append(self._added_before[-1] + (last + 1 - first) - (stop_row - start_row))

    def __len__(self) -> int:
        return len(self._rows) + self._added_before[-1]

    def line_at(self, row: int) -> int:
        check_row(row, len(self))
        if begun := bisect_right(self._first_rows, row):
            first, last = self._opened[begun - 1]
            if (line := first + row - self._first_rows[begun - 1]) <= last:
                return line
        return self._rows.line_at(row - self._added_before[begun])

    def row_of(self, line: int) -> int:
        if begun := bisect_right(self._first_lines, line):
            first, last = self._opened[begun - 1]
            if line <= last:
                return self._first_rows[begun - 1] + line - first
        return self._rows.row_of(line) + self._added_before[begun]
