"""Keep what was worked out for each block, without letting memory grow with the log."""

import threading
import weakref
from array import array
from typing import BinaryIO

from viewer.source import SourceError
from viewer.source.spool import private_file, write_all

_MEMORY_BYTES = 4 << 20


class SpillList:
    """An append-only list of byte strings: the first few megabytes in memory, the rest in a private file.

    One thread appends, and any may read. The file goes with the last reference to the shelf.
    """

    def __init__(self, memory_bytes: int = _MEMORY_BYTES) -> None:
        self._room = memory_bytes
        self._in_memory: list[bytes] = []
        self._file_ends = array("q", [0])
        self._file: BinaryIO | None = None
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._in_memory) + len(self._file_ends) - 1

    def append(self, item: bytes) -> None:
        if self._file is None and len(item) <= self._room:
            self._room -= len(item)
            self._in_memory.append(item)
            return
        with self._lock:
            if self._file is None:
                self._file = private_file()
                weakref.finalize(self, self._file.close)
            try:
                self._file.seek(self._file_ends[-1])
                write_all(self._file, item)
            except OSError as error:
                raise SourceError(f"cannot write the index to the cache folder: {error.strerror}") from error
            self._file_ends.append(self._file_ends[-1] + len(item))

    def __getitem__(self, number: int) -> bytes:
        if number < len(self._in_memory) or self._file is None:
            return self._in_memory[number]
        number -= len(self._in_memory)
        with self._lock:
            self._file.seek(self._file_ends[number])
            return self._file.read(self._file_ends[number + 1] - self._file_ends[number])
