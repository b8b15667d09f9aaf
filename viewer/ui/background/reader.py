"""The parsing thread of one tab."""

import math
import threading
import time

from PySide6.QtCore import QObject, QTimer

from viewer.diagnosis import Diagnosis
from viewer.log import Log
from viewer.source import SourceChangedError
from viewer.ui.background.worker import Worker
from viewer.ui.model.origin import Origin
from viewer.ui.model.tab_model import LogUpdate, TabModel

_FIRST_SLICE_SECONDS = 0.02
_SLICE_SECONDS = 0.06
_BATCH_SECONDS = 0.02  # appends that come closer together than this are read as one
_PROGRESS_SECONDS = 0.3  # between updates while there is more to scan: each costs the UI thread a few frames' time
_PATIENCE_SECONDS = 0.1
_SMALL_BYTES = 8 << 20  # a file up to this size is shown in one piece, unless that takes too long
_SMALL_FILE_SECONDS = 0.7
_POLL_SECONDS = 0.25
_DIAGNOSIS_SECONDS = 0.5


class LogReader(Worker):
    """The thread that owns a tab's `Log`. It publishes a `LogUpdate` whenever the log has changed."""

    def __init__(self, model: TabModel, parent: QObject) -> None:
        super().__init__(parent)
        origin = model.origin
        self._request = (origin,)  # a new tuple for each request, so that asking for the same again counts
        self._wants_tail = model.is_following
        self._taken = threading.Event()
        self.published.connect(lambda: QTimer.singleShot(0, self, self._taken.set))  # by then it has been painted
        # The rest belongs to the thread.
        self._served: tuple[Origin] | None = None
        self._log: Log | None = None
        self._shown: object = None
        self._is_watching = False
        self._diagnosis: Diagnosis | None = None
        self._is_diagnosis_stale = True
        self._generation: int | None = None
        self._next_diagnosis_at = -math.inf
        self._next_batch_at = -math.inf
        self._next_progress_at = time.monotonic() + _SMALL_FILE_SECONDS * (origin.stored_size <= _SMALL_BYTES)
        model.changed.connect(lambda: self._want_tail(model.is_following or model.is_in_tail))
        self.wake()

    def read_again(self, origin: Origin) -> None:
        """From the start, perhaps with another encoding or format."""
        self._request = (origin,)
        self.wake()

    def _want_tail(self, is_wanted: bool) -> None:
        if is_wanted != self._wants_tail:
            self._wants_tail, self._next_progress_at = is_wanted, -math.inf

    def _work(self) -> float | None:
        try:
            return self._read_slice()
        except SourceChangedError:  # the next poll starts again from the top
            self._shown = None
            return _BATCH_SECONDS

    def _read_slice(self) -> float:
        if (pause := self._next_batch_at - time.monotonic()) > 0:
            time.sleep(pause)
        log = self._current_log()
        has_more = log.advance(_SLICE_SECONDS if self._shown else _FIRST_SLICE_SECONDS)
        is_diagnosis_owed = self._is_diagnosis_stale and time.monotonic() >= self._next_diagnosis_at
        is_wanted_now = not has_more or time.monotonic() >= self._next_progress_at
        if is_wanted_now and (log.revision != self._shown or is_diagnosis_owed):
            update = self._update_of(log)
            self._taken.clear()
            self._publish(update)
            if has_more:
                self._taken.wait(_PATIENCE_SECONDS)  # beside a scan, the UI thread would take ten times as long over it
            self._next_progress_at = time.monotonic() + _PROGRESS_SECONDS * bool(update.document.lines)
            self._next_batch_at = -math.inf if has_more else time.monotonic() + _BATCH_SECONDS
        if not has_more and not self._is_watching:
            self._taken.wait(_POLL_SECONDS)  # watchdog is slow to import, so the log is painted first
            self._is_watching = True
            log.watch(self._woken.set)
            return 0
        return 0 if has_more else _POLL_SECONDS

    def _current_log(self) -> Log:
        request = self._request
        (origin,) = request
        is_new, self._served = request is not self._served, request
        if self._log is None or (is_new and origin.is_stored_file):
            reopened = Log(origin.open(), origin.format, use_pool=True)
            self._finish()
            self._log, self._is_watching = reopened, False
        elif is_new:  # a pipe, or a file that has gone, can be had only from its source
            self._log.source.reconfigure(origin.options)
            self._log.set_format(origin.format)
        return self._log

    def _update_of(self, log: Log) -> LogUpdate:
        self._shown = log.revision
        document = log.snapshot()
        document.steps.failed()  # works out the tree's shape here, which spares the UI thread
        if document.lines.generation != self._generation:
            self._generation, self._diagnosis = document.lines.generation, None
        self._is_diagnosis_stale = True
        is_due = self._diagnosis is None or time.monotonic() >= self._next_diagnosis_at
        if document.progress is None and is_due:
            self._diagnosis, self._is_diagnosis_stale = document.diagnose(), False
            self._next_diagnosis_at = time.monotonic() + _DIAGNOSIS_SECONDS
        return LogUpdate(document, self._diagnosis, log.tail() if self._wants_tail else None, log.is_streaming)

    def _finish(self) -> None:
        if self._log:
            self._log.close()
