"""Private scratch files, for input that cannot be read where it lies."""

from typing import BinaryIO

from viewer.source.base import SourceError
from viewer.source.stored import SEEK_LOCK, read_at, reading_errors
from viewer.support.folders import cache_folder

DISK_RESERVE = 512 << 20  # bytes that spooling leaves free for everything else on the disk
DISK_CHECK_INTERVAL = 16 << 20  # bytes; also what a log may take on a disk that is below the reserve already


class SpoolFullError(SourceError):
    """The spool takes no more. What it holds is still good."""


def private_file() -> BinaryIO:
    """An unbuffered file that only this user can read, gone once it is closed or the process dies."""
    import tempfile

    try:
        # The cache folder comes first because the temporary folder is often RAM.
        folder = cache_folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return tempfile.TemporaryFile(buffering=0, dir=folder)
    except OSError:
        try:
            return tempfile.TemporaryFile(buffering=0)
        except OSError as error:
            raise SourceError(f"cannot create a spool file: {error.strerror}") from error


def write_all(file: BinaryIO, data: bytes) -> None:
    """An unbuffered file may take only a part at a time."""
    rest = memoryview(data)
    while rest:
        rest = rest[file.write(rest) :]


class Spool:
    """A private file that one thread writes while any thread reads."""

    def __init__(self) -> None:
        self._file = private_file()
        self.size = 0
        self._size_at_disk_check = 0

    def read(self, offset: int, size: int) -> bytes:
        with reading_errors("the spool file", self._file):
            return read_at(self._file, offset, min(size, self.size - offset))

    def close(self) -> None:
        self._file.close()

    def append(self, data: bytes) -> None:
        try:
            self._check_disk()
            rest = memoryview(data)
            while rest:
                with SEEK_LOCK:
                    self._file.seek(self.size)
                    written = self._file.write(rest)
                self.size += written
                rest = rest[written:]
        except OSError as error:
            raise SpoolFullError(f"Reading stopped: cannot write the spool file ({error.strerror})") from error

    def rewind(self, size: int) -> None:
        """Let the next `append` write over everything from `size` on."""
        self.size = size

    def _check_disk(self) -> None:
        if self.size - self._size_at_disk_check < DISK_CHECK_INTERVAL:
            return
        import shutil

        if shutil.disk_usage(self._file.name).free < DISK_RESERVE:
            raise SpoolFullError(
                f"Reading stopped after {self.size >> 20:,} MiB: the disk that holds {cache_folder()} is nearly full"
            )
        self._size_at_disk_check = self.size
