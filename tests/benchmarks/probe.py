"""The scenarios that `launch` runs in the real window.

The scenario's findings are printed as JSON. Times are those of `time.monotonic`, which all processes share.
"""

import json
import sys
import time
from collections.abc import Callable

from PySide6.QtCore import QEventLoop, QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QWheelEvent
from PySide6.QtWidgets import QApplication, QMainWindow

WRITTEN_AT = "written at "
LAST_WRITE = "last write, "

_CAP_BYTES = 300_000_000  # of address space for data, which counts the untouched stacks of threads too
_FRAME_SECONDS = 1 / 60
_IDLE_FRAMES = 200
_IDLE_SECONDS = 10
_PATIENCE_SECONDS = 600


class Probe:
    def __init__(self) -> None:
        self.window = next(widget for widget in QApplication.topLevelWidgets() if isinstance(widget, QMainWindow))
        self.tab = self.window.tabs.current
        self.on_paint: Callable[[], object] = lambda: None
        self._painted = None
        self._painted_at = 0.0
        paint = type(self.tab.view).paintEvent

        def paint_and_note(view, event) -> None:
            paint(view, event)
            self._painted, self._painted_at = self.tab.model.content, time.monotonic()
            self.on_paint()

        type(self.tab.view).paintEvent = paint_and_note

    def first_view(self) -> float:
        self._wait_for(lambda: self._painted is not None and len(self._painted.rows) > 0)
        return self._painted_at

    def fully_shown(self) -> float:
        """The log is painted at its cause, with its verdict, steps and problems."""
        self._wait_for(lambda: self._is_read() and self._painted is self.tab.model.content)
        return self._painted_at

    def all_read(self) -> float:
        """The log is painted with its problems. A server's summary comes after that."""
        model = self.tab.model
        self._wait_for(lambda: model.document and model.document.progress is None and self._painted is model.content)
        return self._painted_at

    def frames(self) -> dict[str, list[tuple[float, float]]]:
        self.first_view()
        self._frame()  # the first brings in the highlighter
        busy = []
        while not self._is_read():
            busy.append(self._frame())
        self._pause(3)
        return {"busy": busy, "idle": [self._frame() for _ in range(_IDLE_FRAMES)]}

    def folded_frames(self) -> dict[str, list[tuple[float, float]]]:
        model, found = self.tab.model, {}
        self._wait_for(lambda: self._is_read() and model.content.repeats is not None)
        model.set_folded(None, False)
        for name in ("folded", "unfolded"):
            model.go_to(0)
            self._pause(1)
            found[name] = [self._frame() for _ in range(_IDLE_FRAMES)]
            self.window.menus.actions["repeats"].trigger()
        return found

    def browse(self) -> None:
        """Wait until the log is read and searched, and scroll a while."""
        search = self.tab.model.filter
        self._wait_for(lambda: self._is_read() and (search.is_complete or not search.is_on))
        for _ in range(100):
            self._frame()
        self._pause(3)

    def browse_under_cap(self) -> None:
        """Past the cap, an allocation fails, and so does the scenario."""
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (_CAP_BYTES, _CAP_BYTES))
        self.browse()

    def delays(self) -> list[float]:
        """From the writing of each line that says when it was written, to the paint that has reached it."""
        self.fully_shown()
        delays, seen, is_over = [], 0, False

        def note() -> None:
            nonlocal seen, is_over
            now, lines = time.monotonic(), self._painted.lines
            for text in lines.texts(max(seen, lines.finished_count - 100), lines.finished_count):
                if WRITTEN_AT in text:
                    delays.append(now - float(text.partition(WRITTEN_AT)[2]))
                    is_over = LAST_WRITE in text
            seen = lines.finished_count if self._painted.is_numbered else 0

        self.on_paint = note
        print("ready", flush=True)
        self._wait_for(lambda: is_over and self._painted.is_numbered)
        return delays

    def idle_share(self) -> float:
        self.fully_shown()
        self._pause(3)
        before = time.process_time()
        self._pause(_IDLE_SECONDS)
        return (time.process_time() - before) / _IDLE_SECONDS

    def _is_read(self) -> bool:
        update = self.tab.model.update
        return update is not None and update.is_complete

    def _frame(self) -> tuple[float, float]:
        """Turn the wheel a notch. Returns how long the frame took, and how long it first waited for other work."""
        due = time.monotonic() + _FRAME_SECONDS
        self._pause(_FRAME_SECONDS)
        start, viewport, place = time.monotonic(), self.tab.view.viewport(), QPointF(200, 200)
        keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
        turn = QWheelEvent(place, place, QPoint(), QPoint(0, -120), *keys, Qt.ScrollPhase.NoScrollPhase, False)
        QApplication.sendEvent(viewport, turn)
        viewport.repaint()
        return time.monotonic() - start, max(0.0, start - due)

    def _pause(self, seconds: float) -> None:
        loop = QEventLoop()
        timer = QTimer(timerType=Qt.TimerType.PreciseTimer)
        timer.timeout.connect(loop.quit)
        timer.start(round(seconds * 1000))
        loop.exec()

    def _wait_for(self, is_done: Callable[[], bool]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        heartbeat = QTimer(interval=1000)
        heartbeat.start()
        while not is_done():
            if self.tab.fault or time.monotonic() > deadline:
                raise RuntimeError(f"the window never got there: {self.tab.fault or 'out of time'}")
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)


def run_scenario() -> int:
    sys.excepthook = sys.__excepthook__  # the window would show a fault, where the benchmark should stop at it
    probe = Probe()
    try:
        print(json.dumps(getattr(probe, sys.argv[1])()), flush=True)
    finally:
        probe.window.close()
    return 0
