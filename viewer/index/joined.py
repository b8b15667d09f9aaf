"""The lines of several logs end to end, as those of a run's jobs are."""

from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from viewer.index.lines import BlockCache, Lines
from viewer.index.spans import Span


def join_lines(parts: Sequence[Lines], generation: int) -> Lines:
    """No block crosses from one part to the next. Within a generation only the last part may grow."""
    joined = _JoinedBlocks(parts)
    return Lines(BlockCache(joined), joined, tuple(map(joined.__getitem__, joined.unsettled)), generation)


class _JoinedBlocks:
    """The `Spans` and the `Readable` of the parts together."""

    def __init__(self, parts: Sequence[Lines]) -> None:
        self._parts = parts
        self._blocks = [0, *accumulate(part.block_count for part in parts)]
        self._offsets = [0, *accumulate(part.end for part in parts)]
        self._first_lines = [0, *accumulate(map(len, parts))]
        self.unsettled = range(self._blocks[-2] + parts[-1].settled_blocks if parts else 0, self._blocks[-1])

    def __len__(self) -> int:
        return self.unsettled.start

    def __getitem__(self, number: int) -> Span:
        place = bisect_right(self._blocks, number) - 1
        span, offset = self._parts[place].span(number - self._blocks[place]), self._offsets[place]
        fragments = span.fragments and tuple(each._replace(offset=each.offset + offset) for each in span.fragments)
        first_line = span.first_line + self._first_lines[place]
        return span._replace(offset=span.offset + offset, first_line=first_line, fragments=fragments)

    def end_after(self, count: int) -> tuple[int, int]:
        return (self[count - 1].end, self[count - 1].stop_line) if count else (0, 0)

    def number_of_line(self, line: int, count: int) -> int:
        place = bisect_right(self._first_lines, line) - 1
        return self._blocks[place] + self._parts[place].block_of(line - self._first_lines[place])

    def number_of_offset(self, offset: int, count: int) -> int:
        return bisect_right(range(count), offset, key=lambda number: self[number].end)

    def read(self, offset: int, size: int) -> bytes:
        place = bisect_right(self._offsets, offset) - 1
        return self._parts[place].read(offset - self._offsets[place], size)
