"""Share the GIL unevenly: the UI thread gets it quickly, and keeps it for the length of a frame."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

_QUICK_SECONDS = 0.0003  # at the usual 5 ms, a busy parsing thread makes every event late
_FRAME_SECONDS = 0.006


def favour_events() -> None:
    sys.setswitchinterval(_QUICK_SECONDS)


@contextmanager
def undisturbed() -> Iterator[None]:
    """At the quick interval, three busy threads would leave a frame a quarter of the time."""
    before = sys.getswitchinterval()
    sys.setswitchinterval(_FRAME_SECONDS)
    try:
        yield
    finally:
        sys.setswitchinterval(before + 1e-7)  # Python rounds it down to whole microseconds
