"""Ride along with the scanning pass and collect its problems."""

from array import array
from itertools import chain
from typing import NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from viewer.formats.rules import Rules
from viewer.index import Block, Candidate, Lines, Trigger
from viewer.problems.dense import SortedBlock, merge_rows, sort_block
from viewer.problems.pages import COLUMNS, FIRST_LINE, SEVERITY, PageStore, Rows
from viewer.problems.problems import LogType, Problems
from viewer.problems.reading import Reader
from viewer.problems.records import Records, detect_records

# A minute or so of Python. A server's one-line records need none, and do not count.
MAX_EXAMINED_LINES = 2_000_000
_LONG_AGO = -(1 << 62)


class _Findings(NamedTuple):
    """Of one block, with lines counted from its first."""

    packed_rows: bytes
    examined: int
    claimed_from: int
    claimed_until: int

    @property
    def rows(self) -> NDArray[np.int32]:
        return np.frombuffer(self.packed_rows, np.int32).reshape(-1, COLUMNS)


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
        self._kind = (
            LogType.QUOTED if is_muted else LogType.SERVER if records else LogType.JOB if is_hosted else LogType.TOOL
        )
        self._reader = Reader(self._rules._replace(rules=()) if is_muted else self._rules, records)
        self._store = PageStore()
        self._tail: list[Rows] = []
        self._claimed_until = -1  # the last line that belongs to a problem
        self._examined = 0
        self._given_up_at: int | None = None
        self._committed: tuple[int, int, int | None] = self._claimed_until, 0, None

    @property
    def triggers(self) -> tuple[Trigger, ...]:
        # In a server log they would fire on every other line, so `prepare` runs them on fewer.
        return () if self._records or self._given_up_at is not None else self._reader.triggers

    def prepare(self, block: Block) -> SortedBlock | None:
        if not self._records or self._given_up_at is not None:
            return None
        return sort_block(block, self._records, self._reader.triggers)

    def examine(self, block: Block, candidates: list[Candidate], prepared: SortedBlock | None) -> _Findings | None:
        if self._given_up_at is not None or not (candidates or prepared):
            return None
        candidates = prepared.candidates if prepared else candidates
        claimed_before = _LONG_AGO if block.first_line is None else self._claimed_until - block.first_line
        claims = self._reader.read(block, candidates, claimed_before)
        if not prepared:
            packed = array("i", chain.from_iterable(claims.rows)).tobytes()
            return _Findings(packed, len(candidates), claims.first, claims.last)
        rows = merge_rows(prepared, np.array(claims.rows, np.int64).reshape(-1, COLUMNS), claimed_before)
        first = min([claims.first, *rows[:1, FIRST_LINE].tolist()])
        return _Findings(rows.astype(np.int32).tobytes(), len(candidates), first, claims.last)

    def holds(self, first_line: int, findings: _Findings | None) -> bool:
        """Ahead of its turn, a block is read as if no earlier problem reached into it."""
        if findings is None or self._given_up_at is not None:
            return True
        return self._claimed_until - first_line < findings.claimed_from

    def take(self, first_line: int, findings: _Findings | None) -> None:
        if findings is None or self._given_up_at is not None:
            return
        self._examined += findings.examined
        if self._examined > MAX_EXAMINED_LINES:
            self._given_up_at = first_line
            return
        self._claimed_until = max(self._claimed_until, first_line + findings.claimed_until)
        if findings.packed_rows:
            rows = findings.rows.astype(np.int64)
            rows[:, :SEVERITY] += first_line
            self._tail.append(rows)

    def commit(self) -> None:
        for rows in self._tail:
            self._store.append(rows)
        self._tail.clear()
        self._committed = self._claimed_until, self._examined, self._given_up_at

    def rollback(self) -> None:
        self._tail.clear()
        self._claimed_until, self._examined, self._given_up_at = self._committed

    def problems(self, lines: Lines) -> Problems:
        """What has been found so far in `lines`, the scanner's latest."""
        limits_met = () if self._given_up_at is None else (_limit_met(self._given_up_at),)
        return Problems(lines, self._rules, self._store, tuple(self._tail), self._kind, limits_met)


def _limit_met(line: int) -> str:
    return f"problems are not looked for after line {line:,}: about {MAX_EXAMINED_LINES:,} lines by then resemble one"
