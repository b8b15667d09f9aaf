"""One Hyperscan pass over a block finds the candidate lines of every analysis."""

from array import array
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from viewer.index.block import Block, Candidate
from viewer.text.matcher import Matcher

_WORTH_KEEPING = 50  # expressions; fewer compile in no time


class Hits(NamedTuple):
    """Packed, as several blocks wait their turn and every line of them may be a hit."""

    ends: Sequence[int]
    triggers: Sequence[int]
    rows: Sequence[int]


class Triggers:
    def __init__(self, by_analysis: tuple[tuple[bytes, ...], ...]) -> None:
        self._analysis_count = len(by_analysis)
        self._owners = [(owner, own) for owner, group in enumerate(by_analysis) for own in range(len(group))]
        expressions = [expression for group in by_analysis for expression in group]
        self._matcher = Matcher(expressions, is_kept=len(expressions) >= _WORTH_KEEPING) if expressions else None

    def hits(self, block: Block, searched: bytes | None = None) -> Hits:
        """`searched` stands in for the block's plain text, with the lines of no interest blanked out."""
        hits = self._matcher.hits(searched or block.plain) if self._matcher else []
        hits.sort()
        ends = [after for after, _ in hits]
        rows = block.rows_at(np.array(ends, np.int64) - 1).tolist() if hits else []
        return Hits(array("i", ends), array("i", [number for _, number in hits]), array("i", rows))

    def candidates(self, block: Block, hits: Hits) -> list[list[Candidate]]:
        """For each analysis, its candidates in order. A match belongs to the line of its last byte."""
        found: list[list[Candidate]] = [[] for _ in range(self._analysis_count)]
        plain = block.plain
        start, end = 0, -1
        for after, number, row in zip(*hits, strict=True):
            if after - 1 > end:
                start = plain.rfind(b"\n", 0, after - 1) + 1
                end = plain.find(b"\n", after - 1)
                end = len(plain) if end < 0 else end
            owner, own = self._owners[number]
            candidates = found[owner]
            if not candidates or candidates[-1].row != row:
                candidates.append(Candidate(row, start, end, [own]))
            elif own not in candidates[-1].triggers:
                candidates[-1].triggers.append(own)
        return found


compile_triggers = lru_cache(maxsize=16)(Triggers)
