"""The problems of a merge: those of its logs, renumbered a block at a time."""

from functools import cached_property

import numpy as np

from viewer.formats.profile import LogType
from viewer.formats.rules import Severity
from viewer.index import Lines
from viewer.merge.blocks import MergedBlocks
from viewer.problems import Problem, Problems
from viewer.problems.pages import COLUMNS, END_LINE, FIRST_LINE, LINE, SEVERITY, PageStore, Rows

# By the place of a log: how many warnings and errors it has before each checkpoint, as far as that is final.
Ranks = dict[int, Rows]
_CACHED_PAGES = 16


class MergedProblems(Problems):
    """A block that has any is a page. Where other logs' lines come between a problem's own, its range stops there."""

    exact_density_pages = 8  # since reading one means interleaving its block

    def __init__(self, lines: Lines, blocks: MergedBlocks, ranks: Ranks) -> None:
        self._parts = [log.document.problems for log in blocks.logs]
        is_of_servers = any(part.is_server_log for part in self._parts)
        super().__init__(lines, self._parts[0].rules, PageStore(), (), LogType.SERVER if is_of_servers else LogType.JOB)
        self._blocks, self._ranks = blocks, ranks
        self._pages: dict[int, Rows] = {}

    @cached_property
    def _headings(self) -> Rows:
        edges = np.array([checkpoint.line for checkpoint in self._blocks.checkpoints])
        counts = np.diff(sum(map(self._ranks_of, range(len(self._parts)))), axis=0)
        return np.vstack([edges[:-1], edges[1:] - 1, counts.T]).compress(counts.any(axis=1), axis=1)

    def _ranks_of(self, place: int) -> Rows:
        checkpoints, problems = self._blocks.checkpoints, self._parts[place]
        known = self._ranks.get(place, np.empty((0, 2), np.int64))[: len(checkpoints) - 1]
        lines = np.array([checkpoint.lines[place] for checkpoint in checkpoints[len(known) :]])
        distinct, which = np.unique(lines, return_inverse=True)
        found = np.array([[problems.rank(line, severity) for severity in Severity] for line in distinct.tolist()])
        ranks = np.concatenate([known, found[which]])
        settled = self._blocks.logs[place].document.lines.settled_lines
        self._ranks[place] = ranks[: len(known) + int(lines[:-1].searchsorted(settled, "right"))]
        return ranks

    def _page(self, number: int, severity: Severity | None) -> Rows:
        if (rows := self._pages.get(number)) is None:
            rows = self._rows_in(self._lines.block_of(int(self._headings[0, number])))
            self._pages = dict([*self._pages.items(), (number, rows)][-_CACHED_PAGES:])
        return rows if severity is None else rows[rows[:, SEVERITY] == severity.value]

    def _rows_in(self, block: int) -> Rows:
        start, stop = self._blocks.checkpoints[block : block + 2]
        owners, found = self._blocks.order(block).logs, [np.empty((0, COLUMNS), np.int64)]
        for place, problems in enumerate(self._parts):
            first, after = int(start.lines[place]), int(stop.lines[place])
            for page in problems._touching(first, after, None):
                rows = page[(page[:, LINE] >= first) & (page[:, LINE] < after)]
                # Each line moves down by this much, and those that stay neighbours by the same.
                shifts = np.flatnonzero(owners == place) + start.line - np.arange(first, after)
                shift = shifts[rows[:, LINE] - first]
                rows[:, FIRST_LINE] = np.maximum(rows[:, FIRST_LINE], first + shifts.searchsorted(shift))
                rows[:, END_LINE] = np.minimum(rows[:, END_LINE], first + shifts.searchsorted(shift, "right") - 1)
                rows[:, :SEVERITY] += shift[:, None]
                found.append(rows)
        rows = np.concatenate(found)
        return rows[rows[:, LINE].argsort()]

    def _problem(self, row: list[int]) -> Problem:
        place, line = self._blocks.locate(row[LINE])
        own = self._parts[place]._problem([each + line - row[LINE] for each in row[:SEVERITY]] + row[SEVERITY:])
        return own._replace(line=row[LINE], first_line=row[FIRST_LINE], end_line=row[END_LINE])
