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
        self._committed_claim = self._reader.claimed_until

    @property
    def triggers(self) -> tuple[bytes, ...]:
        # In a server log they would fire on every other line, so `prepare` runs them on fewer.
        return () if self._records else self._reader.triggers

    def prepare(self, block: Block) -> SortedBlock | None:
        return sort_block(block, self._records, self._reader.triggers) if self._records else None

    def read(self, block: Block, candidates: list[Candidate], prepared: SortedBlock | None) -> None:
        claimed_before = self._reader.claimed_until
        found = list(self._reader.read(block, prepared.candidates if prepared else candidates))
        rows = np.array(found, np.int64).reshape(-1, COLUMNS)
        if prepared:
            rows = merge_rows(block, prepared, rows, claimed_before)
        if len(rows):
            self._tail.append(rows)

    def commit(self) -> None:
        for rows in self._tail:
            self._store.append(rows)
        self._tail.clear()
        self._committed_claim = self._reader.claimed_until

    def rollback(self) -> None:
        self._tail.clear()
        self._reader.claimed_until = self._committed_claim

    def problems(self, lines: Lines) -> Problems:
        """What has been found so far in `lines`, the scanner's latest."""
        return Problems(lines, self._rules, self._store, tuple(self._tail), self._kind)
