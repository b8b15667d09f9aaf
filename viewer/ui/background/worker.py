"""A thread that works in slices, and whose results reach the UI thread without piling up."""

import os
import sys
import threading

from PySide6.QtCore import QObject, Qt, Signal

from viewer.errors import SteplogError

# A slice is short, unless a user's pattern is running into its time limit. Nobody waits for that.
_JOIN_SECONDS = 0.5
_NICENESS = 5


def describe_error(error: BaseException) -> str:
    if isinstance(error, SteplogError):
        return str(error)
    if isinstance(error, MemoryError):
        return "steplog ran out of memory"
    return f"unexpected fault in steplog: {type(error).__name__}: {error}"


class Worker(QObject):
    """A thread whose subclass gives `_work`. All else is for the UI thread, unless it says otherwise."""

    published = Signal(object)  # only the newest result, where the UI thread is slower than the work
    failed = Signal(object)  # the exception; the thread then sleeps until it is woken
    _posted = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._thread = threading.Thread(target=self._run, name=f"steplog-{type(self).__name__}", daemon=True)
        self._woken = threading.Event()
        self._lock = threading.Lock()
        self._is_stopped = False
        self._results: list[object] = []
        self._errors: list[object] = []
        self._posted.connect(self._deliver, Qt.ConnectionType.QueuedConnection)

    def wake(self) -> None:
        """The first call starts the thread. Later ones are safe on any thread."""
        self._woken.set()
        if self._thread.ident is None and not self._is_stopped:
            self._thread.start()

    def stop(self) -> None:
        """No signal comes after this."""
        with self._lock:
            self._is_stopped = True
        self._woken.set()
        if self._thread.is_alive():
            self._thread.join(_JOIN_SECONDS)

    def _work(self) -> float | None:
        """Do one slice. Returns how long to sleep: 0 for not at all, None for until woken."""
        raise NotImplementedError

    def _finish(self) -> None:
        """Let go of what the thread holds."""

    def _publish(self, result: object) -> None:
        self._post(self._results, result)

    def _post(self, box: list[object], item: object) -> None:
        with self._lock:
            is_announced = bool(self._results or self._errors)
            box[:] = [item]
            if not self._is_stopped and not is_announced:
                self._posted.emit()

    def _deliver(self) -> None:
        with self._lock:
            results, errors = self._results[:], self._errors[:]
            self._results.clear()
            self._errors.clear()
        for signal, items in ((self.published, results), (self.failed, errors)):
            if items and not self._is_stopped:
                signal.emit(items[0])
        for error in errors:
            if isinstance(error, Exception) and not isinstance(error, SteplogError | MemoryError):
                sys.excepthook(type(error), error, error.__traceback__)  # the window keeps it for a bug report

    def _run(self) -> None:
        if sys.platform == "linux":  # where this is a thread's own, and that of the threads it starts
            os.nice(_NICENESS)
        try:
            while True:
                self._woken.clear()
                if self._is_stopped:
                    return
                try:
                    pause = self._work()
                except Exception as error:
                    self._post(self._errors, error)
                    pause = None
                self._woken.wait(pause)
        finally:
            self._finish()
