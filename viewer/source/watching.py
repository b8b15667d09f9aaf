"""Wake the reader when the system reports a change to a file. Only a reason to look sooner: events get lost."""

import contextlib
import os
import sys
import threading
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer
from watchdog.observers.api import ObservedWatch

# Not opening and closing: our own reads cause those.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileModifiedEvent,
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
]


class _SharedObserver:
    """One for the whole process, never stopped. Linux allows a user only 128 observers, and watchdog 7.1 leaks three
    descriptors when one is stopped just after its start."""

    def __init__(self) -> None:
        # On Windows, watchdog holds events back for this long, and takes as long to end a watch.
        self._observer = Observer(timeout=0.02 if sys.platform == "win32" else 1)
        self._users: Counter[ObservedWatch] = Counter()
        self._lock = threading.Lock()

    def add(self, handler: events.FileSystemEventHandler, folder: Path) -> ObservedWatch:
        with self._lock:
            if not self._observer.is_alive():
                self._observer.start()
            watch = self._observer.schedule(handler, str(folder), event_filter=_CHANGES)
            self._users[watch] += 1
            return watch

    def remove(self, handler: events.FileSystemEventHandler, watch: ObservedWatch) -> None:
        with self._lock:
            self._users -= Counter([watch])
            if self._users[watch]:
                self._observer.remove_handler_for_watch(handler, watch)
            else:
                self._observer.unschedule(watch)


_OBSERVER = _SharedObserver()


class Watcher(events.FileSystemEventHandler):
    """Calls `wake` on another thread. Folders are watched, since a watch on a file leaves with the file."""

    def __init__(self, path: Path, wake: Callable[[], None]) -> None:
        self._path = path
        self._wake = wake
        self._names: frozenset[str] = frozenset()
        self._watches: dict[Path, ObservedWatch] = {}
        self.refresh()

    def refresh(self) -> None:
        """Watch the name and, if it is a link, the file that it leads to now."""
        places = {Path(os.path.realpath(self._path.parent), self._path.name), Path(os.path.realpath(self._path))}
        self._names = frozenset(place.name for place in places)
        self._watch_only({place.parent for place in places})

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if any(Path(os.fsdecode(path)).name in self._names for path in (event.src_path, event.dest_path)):
            self._wake()

    def close(self) -> None:
        self._watch_only(set())

    def _watch_only(self, folders: set[Path]) -> None:
        for folder in self._watches.keys() - folders:
            _OBSERVER.remove(self, self._watches.pop(folder))
        for folder in folders - self._watches.keys():
            # The system's watches may be used up, or the folder gone. Polling then does the job alone.
            with contextlib.suppress(OSError):
                self._watches[folder] = _OBSERVER.add(self, folder)
