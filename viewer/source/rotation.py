"""Notice when a log's name comes to mean another file: a rotation, a deletion, a repointed link."""

import os
import stat
import time
from pathlib import Path

from viewer.source.base import Notice
from viewer.source.stored import StoredFile
from viewer.support.shared_files import open_shared

# The name is missing for a moment in every rotation, which is not worth a notice.
ABSENCE_GRACE_SECONDS = 1.0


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
