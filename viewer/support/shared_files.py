"""Open a log without ever getting in its writer's way."""

import os
import sys
from pathlib import Path
from typing import BinaryIO

STANDARD_INPUT = "-"  # the name that stands for it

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
