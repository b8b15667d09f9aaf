"""The one pass over a log that finds its lines and feeds the analyses. Following is the same pass, resumed."""

import math
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from itertools import chain, count, islice

from viewer.index.analysis import Analysis
from viewer.index.block import SLICE_BYTES
from viewer.index.cutting import block_end
from viewer.index.examiner import Examined, Examiner
from viewer.index.forks import fork_count, map_in_forks
from viewer.index.giant import GiantLine
from viewer.index.lines import BlockCache, Lines
from viewer.index.spans import Limits, Span, SpanTable
from viewer.index.workers import map_in_order
from viewer.source import Source
from viewer.text.escapes import strip_escapes
from viewer.text.visible import decode

_GIANT_BYTES_AT_ONCE = 16 << 20
_BLOCKS_WORTH_FORKING = 16
_USUAL_LIMITS = Limits()
_generations = count()


class Scanner:
    """For one thread. Blocks are *settled* once nothing that is appended can change them; the rest is the tail."""

    def __init__(
        self,
        source: Source,
        analyses: Sequence[Analysis] = (),
        limits: Limits = _USUAL_LIMITS,
        start: int = 0,
        may_fork: bool = False,
        between_blocks: Callable[[], None] = lambda: None,
    ) -> None:
        self._may_fork = may_fork
        self._between_blocks = between_blocks
        self._source = source
        self._analyses = analyses
        self._limits = limits
        self._start = start
        self.restart()

    def restart(self) -> None:
        self._generation = next(_generations)
        self._cache = BlockCache(self._source)
        self._table = SpanTable(self._start)
        self._tail: list[Span] = []
        self._giant: GiantLine | None = None
        self._head_size = -1
        self._end, self._line_count = self._start, 0

    @property
    def lines(self) -> Lines:
        return Lines(self._cache, self._table, tuple(self._tail), self._generation)

    def advance(self, seconds: float = math.inf) -> bool:
        """Scan what the source's last poll found, for about `seconds`. Returns whether some of it is left."""
        size = self._source.size
        if self._end >= size and self._head_size >= 0:
            return False
        deadline = time.monotonic() + seconds
        self._drop_tail()
        self._begin_analyses(size)
        while self._end < size:
            if block_end(self._source, self._end, size, self._limits):
                self._scan_blocks(size, deadline)
            elif not self._scan_giant(size, deadline):
                break
            if self._may_pause(deadline):
                break
        return self._end < size

    def _may_pause(self, deadline: float) -> bool:
        # A tail is read again on resuming, so pausing inside one would make no progress.
        return not self._tail and time.monotonic() >= deadline

    def _drop_tail(self) -> None:
        if self._tail:
            self._tail.clear()
            self._end, self._line_count = self._table.end_after(len(self._table))
            for analysis in self._analyses:
                analysis.rollback()

    def _begin_analyses(self, size: int) -> None:
        head_size = min(size, self._limits.head_bytes)
        if head_size != self._head_size and self._analyses:
            plain_lines = strip_escapes(self._source.read(0, head_size)).removesuffix(b"\n").split(b"\n")
            head = [decode(line[:SLICE_BYTES]) for line in plain_lines]
            for analysis in self._analyses:
                analysis.begin(head)
        self._head_size = head_size

    def _scan_blocks(self, size: int, deadline: float) -> None:
        """Scan up to the end, the deadline or a giant line."""
        examiner = self._examiner()
        if self._may_fork and (forks := fork_count()):
            self._scan_ahead(examiner, forks, size, deadline)
        with closing(map_in_order(examiner.prepare, self._plan(size, deadline))) as blocks:
            for prepared in blocks:
                self._between_blocks()
                self._take(examiner.examine(prepared, self._line_count), size)

    def _scan_ahead(self, examiner: Examiner, forks: int, size: int, deadline: float) -> None:
        """Have other processes examine blocks ahead of their turn, for as far as they get."""
        plan = self._plan(size, math.inf)
        first_blocks = list(islice(plan, _BLOCKS_WORTH_FORKING))
        if len(first_blocks) < _BLOCKS_WORTH_FORKING:
            return
        with closing(map_in_forks(examiner.examine_ahead, chain(first_blocks, plan), forks)) as blocks:
            for examined in blocks:
                if examined.offset != self._end:  # the file has changed under them
                    return
                if not examiner.holds(examined, self._line_count):
                    examined = examiner.examine(examiner.prepare((examined.offset, examined.size)), self._line_count)
                self._take(examined, size)
                if self._may_pause(deadline):
                    return

    def _plan(self, size: int, deadline: float) -> Iterator[tuple[int, int]]:
        offset = self._end
        while offset < size and (end := block_end(self._source, offset, size, self._limits)):
            yield offset, end - offset
            offset = end
            if self._may_pause(deadline):
                return

    def _scan_giant(self, size: int, deadline: float) -> bool:
        """Returns whether the line's end was reached."""
        if self._giant is None or self._giant.offset != self._end:
            self._giant = GiantLine(self._source, self._end, self._limits.fragment_bytes)
        giant = self._giant
        giant.read_on(size, _GIANT_BYTES_AT_ONCE)
        while not giant.is_finished and giant.end < size and time.monotonic() < deadline:
            giant.read_on(size, _GIANT_BYTES_AT_ONCE)
        start = self._source.read(giant.offset, min(self._limits.fragment_bytes, self._limits.giant_bytes))
        length, examiner = giant.end - giant.offset, self._examiner()
        prepared = examiner.prepare((giant.offset, length), stand_in=start.partition(b"\n")[0] + b"\n")
        span = Span(giant.offset, length, self._line_count, 1, False, False, giant.fragments)
        self._add(span, examiner.examine(prepared, self._line_count), may_settle=giant.is_finished)
        return giant.is_finished

    def _examiner(self) -> Examiner:
        return Examiner(self._source, self._analyses, self._limits.giant_bytes)

    def _take(self, block: Examined, size: int) -> None:
        span = Span(block.offset, block.size, self._line_count, block.line_count, block.is_clean, block.is_ascii)
        self._add(span, block, may_settle=span.end < size)

    def _add(self, span: Span, block: Examined, may_settle: bool) -> None:
        for analysis, findings in zip(self._analyses, block.findings, strict=True):
            analysis.take(span.first_line, findings)
        self._end, self._line_count = span.end, span.stop_line
        if may_settle and not self._tail and not block.reach.saw_end and self._head_size == self._limits.head_bytes:
            self._table.append(span)
            for analysis in self._analyses:
                analysis.commit()
        else:
            self._tail.append(span)
