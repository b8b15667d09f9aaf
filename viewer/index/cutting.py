"""Decide where the next block ends, by reading as little as possible."""

from viewer.index.spans import Limits
from viewer.source import Readable

_FIRST_LOOK_BYTES = 2048


def block_end(source: Readable, offset: int, size: int, limits: Limits) -> int | None:
    """The end of the block that starts at `offset` in a log of `size` bytes; None where a giant line starts there.

    The last block is kept small, since it is read again whenever the log grows.
    """
    remaining = size - offset
    if remaining <= min(2 * limits.tail_bytes, limits.giant_bytes - 1):
        return size
    wanted_end = offset + max(1, min(limits.block_bytes, remaining - limits.tail_bytes))
    look = _FIRST_LOOK_BYTES
    end = wanted_end
    while end > offset:
        start = max(offset, end - look)
        if (found := source.read(start, end - start).rfind(b"\n")) >= 0:
            return start + found + 1
        end, look = start, look * 8
    reach = min(remaining, limits.giant_bytes)
    if (found := source.read(wanted_end, offset + reach - wanted_end).find(b"\n")) >= 0:
        return wanted_end + found + 1
    return size if remaining < limits.giant_bytes else None
