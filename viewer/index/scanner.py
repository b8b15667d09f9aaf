"""The one pass over a log that finds its lines and feeds the analyses. Following is the same pass, resumed."""

import math
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import count
from typing import Any, NamedTuple

from viewer.index.analysis import Analysis
from viewer.index.block import SLICE_BYTES, Block
from viewer.index.cutting import block_end
from viewer.index.giant import GiantLine
from viewer.index.lines import BlockCache, Lines
from viewer.index.spans import Limits, Span, SpanTable
from viewer.index.triggers import Hits, Triggers, compile_triggers
from viewer.index.workers import map_in_order
from viewer.source import Source
from viewer.text.escapes import strip_escapes
from viewer.text.visible import decode

_GIANT_BYTES_AT_ONCE = 16 << 20
_USUAL_LIMITS = Limits()
_generations = count()


class _Prepared(NamedTuple):
    block: Block
    triggers: Triggers
    hits: Hits
    extras: list[Any]


class Scanner:
    """For one thread. Blocks are *settled* once nothing that is appended can change them; the rest is the tail."""

    def __init__(
        self, source: Source, analyses: Sequence[Analysis] = (), limits: Limits = _USUAL_LIMITS, start: int = 0
    ) -> None:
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
        triggers = self._triggers()

        def prepare(bounds: tuple[int, int]) -> _Prepared:
            return self._prepare(*bounds, self._source.read(*bounds), triggers)

        with closing(map_in_order(prepare, self._plan(size, deadline))) as blocks:
            for prepared in blocks:
                block = prepared.block
                span = Span(
                    block.offset, block.size, self._line_count, block.line_count, block.is_clean, block.is_ascii
                )
                self._take(prepared, span, may_settle=span.end < size)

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
        length = giant.end - giant.offset
        prepared = self._prepare(giant.offset, length, start.partition(b"\n")[0] + b"\n", self._triggers())
        span = Span(giant.offset, length, self._line_count, 1, False, False, giant.fragments)
        self._take(prepared, span, may_settle=giant.is_finished)
        return giant.is_finished

    def _triggers(self) -> Triggers:
        return compile_triggers(tuple(analysis.triggers for analysis in self._analyses))

    def _prepare(self, offset: int, size: int, raw: bytes, triggers: Triggers) -> _Prepared:
        block = Block(self._source, offset, size, raw, self._limits.giant_bytes)
        return _Prepared(
            block, triggers, triggers.hits(block), [analysis.prepare(block) for analysis in self._analyses]
        )

    def _take(self, prepared: _Prepared, span: Span, may_settle: bool) -> None:
        block = prepared.block
        block.first_line = span.first_line
        found = prepared.triggers.candidates(block, prepared.hits)
        for analysis, candidates, extra in zip(self._analyses, found, prepared.extras, strict=True):
            analysis.read(block, candidates, extra)
        self._end, self._line_count = span.end, span.stop_line
        if may_settle and not self._tail and not block.saw_end and self._head_size == self._limits.head_bytes:
            self._table.append(span)
            for analysis in self._analyses:
                analysis.commit()
        else:
            self._tail.append(span)


def index_source(source: Source, analyses: Sequence[Analysis] = (), limits: Limits = _USUAL_LIMITS) -> Lines:
    """Scan all that a source holds now."""
    while source.poll().pending is not None:
        pass
    scanner = Scanner(source, analyses, limits)
    scanner.advance()
    return scanner.lines
