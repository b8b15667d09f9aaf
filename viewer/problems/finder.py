"""Ride along with the scanning pass and collect its problems."""

from typing import Protocol

import numpy as np

from viewer.index import Block, Candidate, Lines
from viewer.problems.dense import SortedBlock, merge_rows, sort_block
from viewer.problems.pages import COLUMNS, PageStore, Rows
from viewer.problems.problems import Kind, Problems
from viewer.problems.reading import Reader
from viewer.problems.records import Records, detect_records
from viewer.problems.rule import Rules

# A minute or so of Python. A server's one-line records need none, and do not count.
MAX_EXAMINED_LINES = 2_000_000


class Detection(Protocol):
    """What the step finder has made of the log's first lines."""

    @property
    def host(self) -> str | None: ...

    @property
    def mutes_problems(self) -> bool: ...


class ProblemFinder:
    """An `Analysis`, to be begun after `steps`."""

    def __init__(self, rules: Rules, steps: Detection) -> None:
        self._rules = rules
        self._steps = steps
        self._start(None, is_muted=True)

    def begin(self, head: list[str]) -> None:
        records = None if self._steps.host else detect_records(self._rules.layouts, head)
        self._start(records, self._steps.mutes_problems)

    def _start(self, records: Records | None, is_muted: bool) -> None:
        self._records = records
        is_hosted = not is_muted and self._steps.host is not None
        self._kind = Kind.QUOTED if is_muted else Kind.SERVER if records else Kind.JOB if is_hosted else Kind.TOOL
        self._reader = Reader(self._rules._replace(rules=()) if is_muted else self._rules, records)
        self._store = PageStore()
        self._tail: list[Rows] = []
        self._examined = 0
        self._given_up_at: int | None = None
        self._committed: tuple[int, int, int | None] = self._reader.claimed_until, 0, None

    @property
    def triggers(self) -> tuple[bytes, ...]:
        # In a server log they would fire on every other line, so `prepare` runs them on fewer.
        return () if self._records or self._given_up_at is not None else self._reader.triggers

    def prepare(self, block: Block) -> SortedBlock | None:
        if not self._records or self._given_up_at is not None:
            return None
        return sort_block(block, self._records, self._reader.triggers)

    def read(self, block: Block, candidates: list[Candidate], prepared: SortedBlock | None) -> None:
        if self._given_up_at is not None:
            return
        candidates = prepared.candidates if prepared else candidates
        self._examined += len(candidates)
        if self._examined > MAX_EXAMINED_LINES:
            self._given_up_at = block.first_line
            return
        claimed_before = self._reader.claimed_until
        found = list(self._reader.read(block, candidates))
        rows = np.array(found, np.int64).reshape(-1, COLUMNS)
        if prepared:
            rows = merge_rows(block, prepared, rows, claimed_before)
        if len(rows):
            self._tail.append(rows)

    def commit(self) -> None:
        for rows in self._tail:
            self._store.append(rows)
        self._tail.clear()
        self._committed = self._reader.claimed_until, self._examined, self._given_up_at

    def rollback(self) -> None:
        self._tail.clear()
        self._reader.claimed_until, self._examined, self._given_up_at = self._committed

    def problems(self, lines: Lines) -> Problems:
        """What has been found so far in `lines`, the scanner's latest."""
        limits_met = () if self._given_up_at is None else (_limit_met(self._given_up_at),)
        return Problems(lines, self._rules, self._store, tuple(self._tail), self._kind, limits_met)


def _limit_met(line: int) -> str:
    return f"problems are not looked for after line {line:,}: about {MAX_EXAMINED_LINES:,} lines by then resemble one"
