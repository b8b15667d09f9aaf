"""Find and count line ends with NumPy, which releases the GIL."""

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.int64]


def line_bounds(text: bytes) -> Positions:
    """Where each line starts, and then where one more would: line n is `text[bounds[n] : bounds[n + 1] - 1]`."""
    ends = np.flatnonzero(np.frombuffer(text, np.uint8) == 0x0A)
    is_unfinished = bool(text) and not text.endswith(b"\n")
    bounds = np.empty(len(ends) + 1 + is_unfinished, np.int64)
    bounds[0] = 0
    np.add(ends, 1, out=bounds[1 : len(ends) + 1])
    if is_unfinished:
        bounds[-1] = len(text) + 1
    return bounds


class NewlineRanks:
    """Turns positions into line numbers, at a quarter of the cost of listing where every line starts."""

    def __init__(self, text: bytes) -> None:
        bits = np.packbits(np.frombuffer(text, np.uint8) == 0x0A, bitorder="little")
        self._words = np.zeros(len(text) // 64 + 1, "<u8")
        self._words.view(np.uint8)[: len(bits)] = bits
        self._counts = np.bitwise_count(self._words)
        self.newlines = int(self._counts.sum(dtype=np.uint32))

    def lines_at(self, positions: Positions) -> Positions:
        """How many line ends come before each position."""
        words = positions >> 6
        from_position_on = self._words[words] >> (positions & 63).astype(np.uint64)
        lines: Positions = np.cumsum(self._counts, dtype=np.int64)[words] - np.bitwise_count(from_position_on)
        return lines
