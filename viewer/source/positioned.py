"""Files that any thread can read at any offset.

Nothing here is memory-mapped: touching a mapped page of a file that was truncated kills the process.
"""

import os
import threading
from typing import BinaryIO


class PositionedFile:
    """Owns an unbuffered file."""

    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self._position_lock = threading.Lock()

    def read(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes; none where they are gone or the file is closed."""
        try:
            return self._read_or_raise(offset, size)
        except (OSError, ValueError):
            return b""

    def close(self) -> None:
        self._file.close()

    def _read_or_raise(self, offset: int, size: int) -> bytes:
        if hasattr(os, "pread"):
            return os.pread(self._file.fileno(), size, offset)
        with self._position_lock:
            self._file.seek(offset)
            return self._file.read(size)
