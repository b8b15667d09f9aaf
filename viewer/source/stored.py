"""A log's bytes as they are stored, and the commonest store: a regular file that may grow or be rewritten."""

import os
from typing import BinaryIO, Protocol

from viewer.source.base import Notice, Readable, SourceError, Update
from viewer.source.positioned import PositionedFile

# Bytes remembered from each end of a file. Its size alone misses a file that was cut and has grown back.
FINGERPRINT_SIZE = 32 << 10


class Bytes(Readable, Protocol):
    """What each stage of reading offers to the next."""

    @property
    def size(self) -> int: ...


class Stored(Bytes, Protocol):
    """A file or a pipe, before any conversion. `size` changes only in `poll`."""

    def poll(self) -> Update: ...

    def close(self) -> None: ...


class StoredFile(PositionedFile):
    """One open file, whatever happens to its name."""

    def __init__(self, name: str, file: BinaryIO) -> None:
        super().__init__(file)
        self._name = name
        self.size = 0
        self._fingerprint = (b"", b"")

    def status(self) -> os.stat_result:
        return os.fstat(self._file.fileno())

    def poll(self) -> Update:
        try:
            size = self.status().st_size
            # Taken before the old one is checked, so that a rewrite between the two cannot pass for an append.
            fingerprint = self._read_fingerprint(size)
            is_intact = size >= self.size and self._read_fingerprint(self.size) == self._fingerprint
        except OSError as error:
            raise SourceError(f"{self._name}: {error.strerror}") from error
        change = "truncated" if size < self.size else "overwritten"
        self.size, self._fingerprint = size, fingerprint
        if is_intact:
            return Update()
        return Update(restarted=True, notices=(Notice(f"The file was {change}: its earlier lines are gone", 0),))

    def _read_fingerprint(self, size: int) -> tuple[bytes, bytes]:
        length = min(size, FINGERPRINT_SIZE)
        return self._read_or_raise(0, length), self._read_or_raise(size - length, length)
