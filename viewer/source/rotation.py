"""Notice when a log's name comes to mean another file, and find where its lines went when it is truncated."""

import contextlib
import os
import stat
import time
from pathlib import Path
from typing import BinaryIO

from viewer.source.base import Notice, SourceError
from viewer.source.rotated_sets import latest_parts
from viewer.source.spool import private_file, write_all
from viewer.source.stored import Fingerprint, StoredFile
from viewer.source.unpacking import (
    ARCHIVES,
    SIGNATURE_SIZE,
    CorruptArchiveError,
    Wait,
    check_unpacked_size,
    detect_packing,
    unpack_streams,
)
from viewer.support.shared_files import open_shared

# The name is missing for a moment in every rotation, which is not worth a notice.
ABSENCE_GRACE_SECONDS = 1.0
_COPIES_TRIED = 3
_LARGEST_PACKED_COPY = 16 << 20  # bytes; a larger copy is packed so slowly that its plain form is found


def find_copy(path: Path, original: os.stat_result, seen: Fingerprint) -> BinaryIO | None:
    """A rotated part of `path` that begins with the bytes that were `seen`, as `copytruncate` leaves one."""
    for part in latest_parts(path, _COPIES_TRIED):
        with contextlib.suppress(OSError, SourceError), contextlib.ExitStack() as files:
            file = files.enter_context(open_shared(part))
            packing = detect_packing(file.read(SIGNATURE_SIZE))
            if packing and packing not in ARCHIVES and part.stat().st_size <= _LARGEST_PACKED_COPY:
                packed, file = file, files.enter_context(private_file())
                with packed:
                    _unpack_into(file, StoredFile(str(part), packed), packing)
            if not os.path.samestat(os.fstat(file.fileno()), original) and Fingerprint.of(file, seen.size) == seen:
                files.pop_all()
                return file
    return None


def _unpack_into(file: BinaryIO, packed: StoredFile, packing: str) -> None:
    packed.poll()
    for progress in unpack_streams(packed, packing):
        if isinstance(progress, Wait):
            if progress.is_cut:
                raise CorruptArchiveError("it is cut short")
            return
        check_unpacked_size(file.tell(), progress.position)
        write_all(file, progress.data)


class NameTracker:
    def __init__(self, path: Path, file: StoredFile) -> None:
        self.path = path.absolute()
        self._status = file.status
        self._absent_since: float | None = None
        self._has_reported_absence = False

    def look(self) -> StoredFile | Notice | None:
        """The file that has taken the name, opened; or, once, a notice that the name leads nowhere."""
        try:
            status = self.path.stat()
            is_new = stat.S_ISREG(status.st_mode) and not os.path.samestat(status, self._status)
            successor = self._open_successor() if is_new else None
        except OSError as error:
            return self._note_absence(error)
        self._absent_since, self._has_reported_absence = None, False
        return successor

    def _open_successor(self) -> StoredFile | None:
        file = StoredFile(str(self.path), open_shared(self.path), self.path)
        # The handle has the last word: the name may have moved again, and some drives number files anew by name.
        status = file.status
        if os.path.samestat(status, self._status):
            file.close()
            return None
        self._status = status
        return file

    def _note_absence(self, error: OSError) -> Notice | None:
        now = time.monotonic()
        if self._absent_since is None:
            self._absent_since = now
        if self._has_reported_absence or now - self._absent_since < ABSENCE_GRACE_SECONDS:
            return None
        self._has_reported_absence = True
        if isinstance(error, FileNotFoundError):
            return Notice("The file was moved or deleted: waiting for it to return")
        return Notice(f"The file can no longer be opened ({error.strerror}): waiting for it to return")
