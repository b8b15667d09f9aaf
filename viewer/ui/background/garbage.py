"""Python's collection of cycles, kept to the UI thread."""

import gc

from PySide6.QtCore import QObject, QTimer

_INTERVAL_MILLISECONDS = 500


def collect_on_this_thread(parent: QObject) -> QTimer:
    """Collect by a timer, in place of on whichever thread happens to allocate.

    Freeing a slot's owner makes PySide disconnect it, which takes Qt's lock and then waits for the GIL.
    On another thread, that deadlocks with a `connect` on this one.
    """
    gc.disable()
    timer = QTimer(parent, interval=_INTERVAL_MILLISECONDS)
    timer.timeout.connect(_collect)
    timer.start()
    return timer


def _collect() -> None:
    counts, thresholds = gc.get_count(), gc.get_threshold()
    if counts[0] > thresholds[0]:
        gc.collect(max(generation for generation in range(3) if counts[generation] >= thresholds[generation]))
