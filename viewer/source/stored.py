"""A log's bytes as they are stored, and the commonest store: a regular file that may grow or be rewritten.

Nothing here is memory-mapped: touching a mapped page of a file that was truncated kills the process.
"""

import contextlib
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple, Protocol

from zlib_ng import zlib_ng

from viewer.source.base import FilePlace, Notice, Readable, SourceChangedError, SourceError, Update

# Bytes compared at each end of a file. Its size alone misses a file that was cut and has grown back.
FINGERPRINT_SIZE = 32 << 10
# Guards the position of every file, where the system has no positioned reads.
SEEK_LOCK = contextlib.nullcontext() if hasattr(os, "pread") else threading.Lock()


class Bytes(Readable, Protocol):
    """What each stage of reading offers to the next."""

    @property
    def size(self) -> int: ...


class Stored:
    """Bytes before their conversion to text. The members are those of `Source`; `size` changes only in `poll`."""

    size = 0
    modified: float | None = None

    def read(self, offset: int, size: int) -> bytes:
        raise NotImplementedError

    def poll(self) -> Update:
        return Update()

    def check(self) -> None:
        pass

    def locate(self, offset: int, size: int) -> FilePlace | None:
        return None

    def close(self) -> None:
        pass


def read_at(file: BinaryIO, offset: int, size: int) -> bytes:
    """Read an unbuffered file from any thread. The result is short only at the file's end."""
    data = b""
    while len(data) < size:
        if hasattr(os, "pread"):
            more = os.pread(file.fileno(), size - len(data), offset + len(data))
        else:
            with SEEK_LOCK:
                file.seek(offset + len(data))
                more = file.read(size - len(data))
        if not more:
            break
        data += more
    return data


@contextlib.contextmanager
def reading_errors(name: str, file: BinaryIO) -> Iterator[None]:
    """Turn what goes wrong with `file` into a `SourceError`."""
    try:
        yield
    except (OSError, ValueError) as error:
        if file.closed:
            raise SourceChangedError(f"{name}: the log was closed or read afresh") from error
        raise SourceError(f"{name}: {getattr(error, 'strerror', error)}") from error


class _Fingerprint(NamedTuple):
    size: int = 0
    length: int = 0  # of the tail, as it was found
    head: int = 0  # checksums
    tail: int = 0


class StoredFile(Stored):
    """One open file, whatever happens to its name. Owns `file`."""

    def __init__(self, name: str, file: BinaryIO, path: Path | None = None) -> None:
        self._name = name
        self._file = file
        self._path = path and Path(os.path.realpath(path))
        self.status = os.fstat(file.fileno())
        self.modified = self.status.st_mtime if path else None
        self._seen = _Fingerprint()  # by the last poll
        self._refuted: _Fingerprint | None = None  # by a read or a check since

    def read(self, offset: int, size: int) -> bytes:
        seen = self._seen
        with reading_errors(self._name, self._file):
            data = read_at(self._file, offset, size)
        if len(data) < min(size, seen.size - offset):
            raise self._refute(seen, "truncated")
        return data

    def check(self) -> None:
        seen = self._seen
        with reading_errors(self._name, self._file):
            now = self._fingerprint(seen.size)
        if now != seen or self._refuted is seen:
            raise self._refute(seen, "truncated" if now.length < seen.length else "overwritten")

    def locate(self, offset: int, size: int) -> FilePlace | None:
        with contextlib.suppress(OSError):
            if self._path and os.path.samestat(self._path.stat(), self.status):
                return FilePlace(self._path, self.status, offset)
        return None

    def poll(self) -> Update:
        seen = self._seen
        with reading_errors(self._name, self._file):
            self.status = os.fstat(self._file.fileno())
            # Taken before the old one is checked, so that a rewrite between the two cannot pass for an append.
            now = self._fingerprint(self.status.st_size)
            is_intact = now.size >= seen.size and self._refuted is not seen and self._fingerprint(seen.size) == seen
        self._seen, self.size = now, now.size
        self.modified = self.status.st_mtime if self._path else None
        if is_intact:
            return Update()
        change = "truncated" if now.size < seen.size else "overwritten"
        return Update(restarted=True, notices=(Notice(f"The file was {change}: its earlier lines are gone", 0),))

    def close(self) -> None:
        self._file.close()

    def _fingerprint(self, size: int) -> _Fingerprint:
        length = min(size, FINGERPRINT_SIZE)
        head, tail = read_at(self._file, 0, length), read_at(self._file, size - length, length)
        return _Fingerprint(size, len(tail), zlib_ng.crc32(head), zlib_ng.crc32(tail))

    def _refute(self, seen: _Fingerprint, change: str) -> SourceChangedError:
        self._refuted = seen
        return SourceChangedError(f"{self._name}: the file was {change} while it was being read")
