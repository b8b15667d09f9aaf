"""The blocks of a merge, each interleaved from the stretches between two checkpoints."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from viewer.formats.time_format import Time
from viewer.index import Span
from viewer.index.newlines import Positions
from viewer.merge.stretch import MergedLog, Stretch
from viewer.records import MixedBlock, RecordBlock
from viewer.records.ordering import record_times, sorting_keys

_CACHED_ORDERS = 32


@dataclass(frozen=True, eq=False, slots=True)
class Checkpoint:
    """How far each log has come at the start of a block."""

    lines: Positions
    offsets: Positions
    near: Time  # about the time there
    line: int = 0  # in the merge, as is the next
    offset: int = 0


class Order(NamedTuple):
    """Where each line of a block comes from."""

    logs: Positions  # the place of its log
    lines: Positions  # its number there


Orders = dict[tuple[Checkpoint, Checkpoint], Order]


class MergedBlocks:
    """The `Readable` of a merge as it stood at one moment. `orders` is a cache that it shares with later ones."""

    def __init__(self, logs: Sequence[MergedLog], checkpoints: Sequence[Checkpoint], orders: Orders) -> None:
        self.logs = logs
        self.checkpoints = checkpoints  # one more than there are blocks
        self._orders = orders

    def stretches(self, number: int) -> dict[int, Stretch]:
        """By the place of their log."""
        start, stop = self.checkpoints[number : number + 2]
        return {
            place: Stretch(
                self.logs[place].records,
                range(start.lines[place], stop.lines[place]),
                range(start.offsets[place], stop.offsets[place]),
                start.near,
            )
            for place in np.flatnonzero(stop.lines > start.lines).tolist()
        }

    def span(self, number: int) -> Span:
        start, stop = self.checkpoints[number : number + 2]
        stretches = list(self.stretches(number).values())
        fragments, shift = stretches[0].fragments, start.offset - stretches[0].extent.start
        return Span(
            start.offset,
            stop.offset - start.offset,
            start.line,
            stop.line - start.line,
            all(each.is_clean for each in stretches),
            all(each.is_ascii for each in stretches),
            fragments and tuple(each._replace(offset=each.offset + shift) for each in fragments),
        )

    def order(self, number: int, parsed: Sequence[RecordBlock] = ()) -> Order:
        """`parsed` is the records of the block's stretches, where the caller has them."""
        key = self.checkpoints[number], self.checkpoints[number + 1]
        if (order := self._orders.get(key)) is None:
            order = self._orders[key] = _interleave(self.stretches(number), parsed)
            for stale in list(self._orders)[:-_CACHED_ORDERS]:
                self._orders.pop(stale, None)
        return order

    def read(self, offset: int, size: int) -> bytes:
        """Bytes from within one block."""
        number = bisect_right(self.checkpoints, offset, key=lambda each: each.offset) - 1
        start, stretches = offset - self.checkpoints[number].offset, self.stretches(number)
        if len(stretches) == 1:
            return stretches.popitem()[1].read(start, size)
        lines = b"".join(each.read() for each in stretches.values()).split(b"\n")
        places = np.empty(len(lines) - 1, np.int64)
        places[self.order(number).logs.argsort(kind="stable")] = np.arange(len(places))
        return b"\n".join([*map(lines.__getitem__, places.tolist()), b""])[start : start + size]

    def records(self, number: int) -> RecordBlock:
        stretches = self.stretches(number)
        blocks = [each.records() for each in stretches.values()]
        if len(blocks) == 1:
            return blocks[0]
        parts = np.searchsorted(list(stretches), self.order(number, blocks).logs)
        return MixedBlock([(block, np.arange(len(block))) for block in blocks], parts)

    def locate(self, line: int) -> tuple[int, int]:
        """The place of a line's log, and its number there."""
        number = bisect_right(self.checkpoints, line, key=lambda each: each.line) - 1
        order, row = self.order(number), line - self.checkpoints[number].line
        return int(order.logs[row]), int(order.lines[row])

    def merged_line(self, place: int, line: int) -> int | None:
        """The reverse of `locate`. None for a line that is not merged, or not yet."""
        number = bisect_right(self.checkpoints, line, key=lambda each: int(each.lines[place])) - 1
        if not 0 <= number < len(self.checkpoints) - 1:
            return None
        order = self.order(number)
        return self.checkpoints[number].line + int(np.argmax((order.logs == place) & (order.lines == line)))


def _interleave(stretches: dict[int, Stretch], parsed: Sequence[RecordBlock]) -> Order:
    logs = np.repeat(np.array(list(stretches)), [len(each.lines) for each in stretches.values()])
    lines = np.concatenate([np.arange(each.lines.start, each.lines.stop) for each in stretches.values()])
    if len(stretches) == 1:
        return Order(logs, lines)
    blocks = zip(stretches.values(), parsed or map(Stretch.records, stretches.values()), strict=True)
    keys = np.concatenate([sorting_keys(record_times(block), is_first=each.is_first) for each, block in blocks])
    places = keys.argsort(kind="stable")
    return Order(logs[places], lines[places])
