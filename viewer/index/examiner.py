"""All the work on one block that leaves the state of the scan as it is, and so may be done on any core."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from viewer.index.analysis import Analysis
from viewer.index.block import Block, Reach
from viewer.index.triggers import Hits, compile_triggers
from viewer.source import Source


class Prepared(NamedTuple):
    block: Block
    hits: Hits
    extras: list[Any]  # for each analysis


class Examined(NamedTuple):
    """What is left of a block once its text has been let go."""

    offset: int
    size: int
    line_count: int
    is_clean: bool
    is_ascii: bool
    reach: Reach  # final once the findings have been taken
    findings: list[Any]  # for each analysis


class Examiner:
    def __init__(self, source: Source, analyses: Sequence[Analysis], giant_bytes: int) -> None:
        self._source = source
        self._analyses = analyses
        self._giant_bytes = giant_bytes
        self._triggers = compile_triggers(tuple(analysis.triggers for analysis in analyses))

    def prepare(self, bounds: tuple[int, int], stand_in: bytes | None = None) -> Prepared:
        """The part that needs the GIL little, and so suits threads. `bounds` are an offset and a size."""
        raw = stand_in or self._source.read(*bounds)
        block = Block(self._source, *bounds, raw, self._giant_bytes)
        hits = self._triggers.hits(block.plain)
        if block.is_clean and self._triggers.has_printable_escape(hits):
            block = Block(self._source, *bounds, raw, self._giant_bytes, has_escape=True)
            hits = self._triggers.hits(block.plain)
        return Prepared(block, hits, [analysis.prepare(block) for analysis in self._analyses])

    def examine(self, prepared: Prepared, first_line: int | None) -> Examined:
        """The part that is Python."""
        block = prepared.block
        block.first_line = first_line
        parts = zip(self._analyses, self._triggers.candidates(block, prepared.hits), prepared.extras, strict=True)
        findings = [analysis.examine(block, candidates, extra) for analysis, candidates, extra in parts]
        return Examined(
            block.offset, block.size, block.line_count, block.is_clean, block.is_ascii, block.reach, findings
        )

    def examine_ahead(self, bounds: tuple[int, int]) -> Examined:
        return self.examine(self.prepare(bounds), None)

    def holds(self, examined: Examined, first_line: int) -> bool:
        pairs = zip(self._analyses, examined.findings, strict=True)
        return all(analysis.holds(first_line, findings) for analysis, findings in pairs)
