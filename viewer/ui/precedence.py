"""Share the GIL unevenly: the UI thread gets it quickly, and keeps it for the length of a frame."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_QUICK_SECONDS = 0.0003  # at the usual 5 ms, a busy parsing thread makes every event late
_FRAME_SECONDS = 0.006
_LONGEST_WAIT_SECONDS = 0.05

_between_frames = threading.Event()
_between_frames.set()


def favour_events() -> None:
    sys.setswitchinterval(_QUICK_SECONDS)


@contextmanager
def undisturbed() -> Iterator[None]:
    """For a frame. At the quick interval, three busy threads would leave it a quarter of the time."""
    before = sys.getswitchinterval()
    sys.setswitchinterval(_FRAME_SECONDS)
    _between_frames.clear()
    try:
        yield
    finally:
        _between_frames.set()
        sys.setswitchinterval(before + 1e-7)  # Python rounds it down to whole microseconds


def give_way() -> None:
    """Other threads call this between small pieces of work. Qt lets go of the GIL many times in a frame, and would
    have to wait for it each time."""
    if not _between_frames.is_set():
        _between_frames.wait(_LONGEST_WAIT_SECONDS)
