"""Files that any thread can read at any offset, and that never get in their writer's way.

Nothing here is memory-mapped: touching a mapped page of a file that was truncated kills the process.
"""

import os
import sys
import threading
from pathlib import Path
from typing import BinaryIO

if sys.platform == "win32":
    import ctypes
    import msvcrt
    from ctypes import wintypes

    _GENERIC_READ = 0x80000000
    _SHARE_READ_WRITE_DELETE = 1 | 2 | 4
    _OPEN_EXISTING = 3

    def _open_descriptor(path: Path) -> int:
        # Python's own open() does not share deletion, which would make the writer's rotation fail.
        create_file = ctypes.WinDLL("kernel32", use_last_error=True).CreateFileW
        create_file.restype = wintypes.HANDLE
        access = wintypes.DWORD(_GENERIC_READ)
        handle = create_file(str(path), access, _SHARE_READ_WRITE_DELETE, None, _OPEN_EXISTING, 0, None)
        if handle == wintypes.HANDLE(-1).value:
            raise ctypes.WinError(ctypes.get_last_error())
        return msvcrt.open_osfhandle(handle, os.O_RDONLY | os.O_NOINHERIT)

else:

    def _open_descriptor(path: Path) -> int:
        # Without O_NONBLOCK, opening a named pipe waits for its writer.
        return os.open(path, os.O_RDONLY | os.O_NONBLOCK | os.O_NOCTTY)


def open_shared(path: Path) -> BinaryIO:
    """Open for reading, unbuffered, at once, and leaving others free to write, rename and delete."""
    return open(path, "rb", buffering=0, opener=lambda _name, _flags: _open_descriptor(path))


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
