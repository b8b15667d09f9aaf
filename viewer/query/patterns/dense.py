"""Match a shape at every position of a block at once. The cost does not depend on how many matches there are."""

from viewer.query.patterns import bits
from viewer.query.patterns.bits import Bits
from viewer.query.patterns.shapes import WORD_BYTE, Chain, Choice, Edge, OneOf, Repeat, Shape
from viewer.query.patterns.text_block import TextBlock

_MOST_STEPS = 10_000


class TooManyStepsError(Exception):
    """A repeated group goes round once for each repetition, which a long line can make very many."""


def match_ends(shape: Shape, block: TextBlock) -> Bits:
    """The positions just after every match."""
    return _Walk(block).after(shape, ~block.no_lines())


class _Walk:
    def __init__(self, block: TextBlock) -> None:
        self._block = block
        self._steps = 0
        self._byte_sets: dict[OneOf, Bits] = {}

    def after(self, shape: Shape, starts: Bits) -> Bits:
        """Where the matches of `shape` that begin at `starts` end."""
        self._steps += 1
        if self._steps > _MOST_STEPS:
            raise TooManyStepsError
        match shape:
            case OneOf():
                return bits.step(starts & self._bytes_in(shape))
            case Chain(parts):
                for part in parts:
                    starts = self.after(part, starts)
                return starts
            case Choice(parts):
                ends = self._block.no_lines()
                for part in parts:
                    ends |= self.after(part, starts)
                return ends
            case Repeat():
                return self._after_repeat(shape, starts)
        return starts & self._edges(shape)

    def _after_repeat(self, shape: Repeat, ends: Bits) -> Bits:
        for _ in range(shape.least):
            ends = self.after(shape.part, ends)
        if shape.most is None and isinstance(shape.part, OneOf):
            return bits.run_through(ends, self._bytes_in(shape.part))
        newest, rounds = ends, shape.least
        while rounds != shape.most and newest.any():
            newest = self.after(shape.part, newest) & ~ends
            ends, rounds = ends | newest, rounds + 1
        return ends

    def _edges(self, edge: Edge) -> Bits:
        if edge is Edge.LINE_END:
            return self._block.all_lines
        if edge is Edge.LINE_START:
            return ~bits.step(~self._block.all_lines)
        word = self._bytes_in(WORD_BYTE)
        changes = word ^ bits.step(word)
        return changes if edge is Edge.WORD else ~changes

    def _bytes_in(self, byte_set: OneOf) -> Bits:
        if byte_set not in self._byte_sets:
            self._byte_sets[byte_set] = self._block.bytes_in(byte_set)
        return self._byte_sets[byte_set]
