"""Run a filter over a log, a slice of time at a go. Following is the same search, resumed."""

import math
import time
from collections.abc import Iterator
from contextlib import closing
from typing import NamedTuple

import numpy as np

from viewer.index import Lines, Span
from viewer.index.block import REACH_LINES
from viewer.index.workers import map_in_order
from viewer.query.filter import Filter
from viewer.query.match_store import BEFORE_FIRST, Batch, MatchStore, pack
from viewer.query.matches import Matches
from viewer.query.patterns.bits import Bits, Mask
from viewer.query.patterns.text_block import TextBlock
from viewer.query.period import Period
from viewer.query.scope import ProblemRanges, Scope
from viewer.query.stamped_lines import Verdicts, carry_over, judge_lines
from viewer.query.terms import Siftings, Terms
from viewer.query.visible_block import whole_lines

_LONGEST_CONTEXT = 1 << 40  # more than any log has lines, and safe in 64-bit sums


class _Prepared(NamedTuple):
    span: Span
    mask: Mask | None  # the lines that may still match; None for all
    block: TextBlock | None = None  # where patterns are yet to be decided
    siftings: Siftings | None = None
    verdicts: Verdicts | None = None


class _Place(NamedTuple):
    """How far a search has come."""

    block: int = 0
    line: int = 0
    batch: Batch = BEFORE_FIRST
    is_in_period: bool = False  # the last timestamp was


class Search:
    """For one thread. To cancel it, stop calling `advance`."""

    def __init__(self, filter: Filter) -> None:
        """Raises `PatternError` or `TimeError`."""
        self.filter = filter
        self._terms = Terms(filter)
        self._scope = Scope(filter)
        self._period = None if filter.since is None and filter.until is None else Period(filter.since, filter.until)
        self._restart(None)

    def _restart(self, generation: int | None) -> None:
        self._generation = generation
        self._end = 0
        self._store = MatchStore(min(max(self.filter.context, 0), _LONGEST_CONTEXT))
        self._tail: list[tuple[Batch, bytes]] = []
        self._place = self._settled = _Place()
        self._long_line: tuple[Span, Iterator[bool | None]] | None = None
        self._matches = Matches(self._store, (), 0, 0)

    @property
    def matches(self) -> Matches:
        return self._matches

    def advance(self, lines: Lines, problems: ProblemRanges | None = None, seconds: float = math.inf) -> bool:
        """Search for about `seconds`. Returns whether some of `lines` is left. Raises `PatternTimeout`."""
        if lines.generation != self._generation:
            self._restart(lines.generation)
        if lines.end != self._end:
            self._end, self._place, self._tail = lines.end, self._settled, []
        deadline = time.monotonic() + seconds
        jobs = ((span, self._scope.mask(span, problems)) for span in self._plan(lines, deadline))
        try:
            with closing(map_in_order(lambda job: self._prepare(lines, *job), jobs)) as results:
                for prepared in results:
                    if not self._take(lines, prepared, deadline):
                        break
                    # Blocks that are under way are worth finishing, unless each may take `regex` a long time.
                    if prepared.block is not None and self._may_pause(lines, self._place.block, deadline):
                        break
        finally:
            self._matches = Matches(self._store, tuple(self._tail), self._place.line, len(lines))
        return self._place.block < lines.block_count

    def _plan(self, lines: Lines, deadline: float) -> Iterator[Span]:
        for block in range(self._place.block, lines.block_count):
            yield lines.span(block)
            if self._may_pause(lines, block + 1, deadline):
                return

    def _may_pause(self, lines: Lines, next_block: int, deadline: float) -> bool:
        # The tail is searched again when the log grows, so pausing inside it might never end.
        return time.monotonic() >= deadline and self._is_settled(lines, next_block)

    def _is_settled(self, lines: Lines, block: int) -> bool:
        # A problem that is yet to be stated may claim lines before it.
        margin = 0 if self.filter.level is None else REACH_LINES
        return block < lines.settled_blocks and lines.span(block).stop_line + margin <= lines.settled_lines

    def _prepare(self, lines: Lines, span: Span, scope: Mask | None) -> _Prepared:
        """The part that runs on any thread."""
        if span.fragments is not None:
            start = lines.text(span.first_line).encode() + b"\n"
            return _Prepared(span, scope, verdicts=self._judge(start))
        needs_terms = bool(self._terms) and (scope is None or scope.any())
        if not needs_terms and self._period is None:
            return _Prepared(span, scope)
        text = whole_lines(lines, span)
        verdicts = self._judge(text)
        if not needs_terms:
            return _Prepared(span, scope, verdicts=verdicts)
        block = TextBlock(text, span.is_ascii)
        siftings = self._terms.sift(block)
        if not self._terms.is_quick(siftings):
            return _Prepared(span, scope, block, siftings, verdicts)
        mask = _mask_of(self._terms.decide(block, siftings), block, span)
        return _Prepared(span, mask if scope is None else mask & scope, verdicts=verdicts)

    def _judge(self, text: bytes) -> Verdicts | None:
        return None if self._period is None else judge_lines(text, self._period)

    def _take(self, lines: Lines, prepared: _Prepared, deadline: float) -> bool:
        """Returns false where time ran out inside a giant line."""
        span, mask, block, siftings, verdicts = prepared
        is_in_period = self._place.is_in_period
        if verdicts is not None:
            in_period = _fitted(carry_over(verdicts, is_in_period), span)
            mask, is_in_period = in_period if mask is None else mask & in_period, bool(in_period[-1])
        if block is not None and siftings is not None:
            passed = self._terms.decide(block, siftings, None if mask is None else block.lines_of(mask))
            mask = _mask_of(passed, block, span)
        elif span.fragments is not None and self._terms and (mask is None or mask[0]):
            if (passes := self._decide_long_line(lines, span, deadline)) is None:
                return False
            mask = np.array([passes])
        self._record(lines, span, np.ones(span.line_count, np.bool_) if mask is None else mask, is_in_period)
        return True

    def _decide_long_line(self, lines: Lines, span: Span, deadline: float) -> bool | None:
        paused, self._long_line = self._long_line, None
        steps = (
            paused[1] if paused and paused[0] == span else self._terms.decide_long_line(lines.pieces(span.first_line))
        )
        while (passes := next(steps)) is None:
            if time.monotonic() >= deadline:
                self._long_line = span, steps
                break
        return passes

    def _record(self, lines: Lines, span: Span, mask: Mask, is_in_period: bool) -> None:
        is_settled = self._place is self._settled and self._is_settled(lines, self._place.block)
        packed = pack(span.first_line, mask, self._place.batch, self._store.context)
        if packed and is_settled:
            self._store.append(*packed)
        elif packed:
            self._tail.append(packed)
        self._place = _Place(
            self._place.block + 1, span.stop_line, packed[0] if packed else self._place.batch, is_in_period
        )
        if is_settled:
            self._settled = self._place


def _mask_of(lines: Bits, block: TextBlock, span: Span) -> Mask:
    return np.zeros(span.line_count, np.bool_) if lines is block.no_lines else _fitted(block.mask(lines), span)


def _fitted(mask: Mask, span: Span) -> Mask:
    """A file that is rewritten under us gives other lines than were indexed, until the scan starts again."""
    return mask if len(mask) == span.line_count else np.pad(mask, (0, span.line_count))[: span.line_count]
