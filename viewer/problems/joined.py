"""The problems of several logs whose lines stand end to end."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate

import numpy as np

from viewer.formats.profile import LogType
from viewer.formats.rules import Rules, Severity
from viewer.index import Lines
from viewer.problems.pages import SEVERITY, PageStore, Rows
from viewer.problems.problem import Problem
from viewer.problems.problems import Problems


class JoinedProblems(Problems):
    """The pages stay with the parts, and are renumbered as they are read."""

    def __init__(self, lines: Lines, rules: Rules, parts: Sequence[Problems]) -> None:
        are_servers = bool(parts) and all(part.is_server_log for part in parts)
        super().__init__(lines, rules, PageStore(), (), LogType.SERVER if are_servers else LogType.JOB)
        self._parts = parts
        self._first_lines = [0, *accumulate(len(part._lines) for part in parts)]
        self._first_pages = [0, *accumulate(part._headings.shape[1] for part in parts)]

    @cached_property
    def _headings(self) -> Rows:
        shifted = [part._headings.copy() for part in self._parts]
        for place, headings in enumerate(shifted):
            self._shift(headings[:2], place)
        return np.concatenate([super()._headings, *shifted], axis=1)

    def _page(self, number: int, severity: Severity | None) -> Rows:
        place = bisect_right(self._first_pages, number) - 1
        rows = self._parts[place]._page(number - self._first_pages[place], severity).copy()
        self._shift(rows[:, :SEVERITY], place)
        return rows

    def _problem(self, row: list[int]) -> Problem:
        place = bisect_right(self._first_lines, row[0]) - 1
        first_line = self._first_lines[place]
        own_row = [line - first_line for line in row[:SEVERITY]] + row[SEVERITY:]
        return shifted_problem(self._parts[place]._problem(own_row), first_line)

    def _shift(self, lines: Rows, place: int) -> None:
        """A range may reach past its own log's end, but not into the next log."""
        np.minimum(lines + self._first_lines[place], self._first_lines[place + 1] - 1, out=lines)


def shifted_problem(problem: Problem, lines: int) -> Problem:
    return problem._replace(
        line=problem.line + lines, first_line=problem.first_line + lines, end_line=problem.end_line + lines
    )
