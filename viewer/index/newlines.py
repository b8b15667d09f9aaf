"""Find and count line ends with NumPy, which releases the GIL."""

import threading

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.int64]

_SCRATCH_BYTES = 2 << 20
_threads = threading.local()


def _is_newline(text: bytes) -> NDArray[np.bool_]:
    """Good until the thread's next call. Fresh memory for each block would cost more in page faults than the work."""
    if not hasattr(_threads, "scratch"):
        _threads.scratch = np.empty(_SCRATCH_BYTES, np.bool_)
    out = _threads.scratch[: len(text)] if len(text) <= _SCRATCH_BYTES else None
    found: NDArray[np.bool_] = np.equal(np.frombuffer(text, np.uint8), 0x0A, out=out)
    return found


def line_bounds(text: bytes) -> Positions:
    """Where each line starts, and then where one more would: line n is `text[bounds[n] : bounds[n + 1] - 1]`."""
    ends = np.flatnonzero(_is_newline(text))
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
        bits = np.packbits(_is_newline(text), bitorder="little")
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
