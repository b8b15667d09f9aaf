"""Find and count line ends with NumPy, which releases the GIL."""

import threading

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.int64]

_SCRATCH_BYTES = 2 << 20
_STRETCH_BYTES = 1024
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
    """Turns positions into line numbers, at a fifth of the cost of listing where every line starts."""

    def __init__(self, text: bytes) -> None:
        self._text = text
        whole = len(text) - len(text) % _STRETCH_BYTES
        # Added up eight at a time, as the bytes of a word. No byte can overflow within a stretch.
        words = _is_newline(text)[:whole].view(np.uint64).reshape(-1, _STRETCH_BYTES // 8)
        self._counts = np.einsum("ij->i", words).view(np.uint8)
        self._before: NDArray[np.int32] | None = None
        self.newlines = int(self._counts.sum(dtype=np.uint32)) + text.count(b"\n", whole)

    def line_at(self, position: int) -> int:
        """How many line ends come before a position."""
        if self._before is None:
            self._before = self._counts.cumsum(dtype=np.int32)
        stretch = position // _STRETCH_BYTES
        before = self._before.item(stretch * 8 - 1) if stretch else 0
        return before + self._text.count(b"\n", stretch * _STRETCH_BYTES, position)
