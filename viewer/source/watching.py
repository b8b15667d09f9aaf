"""Wake the reader when the system reports a change to a file. Only a reason to look sooner: events get lost."""

import contextlib
import os
from collections.abc import Callable
from pathlib import Path

from watchdog import events
from watchdog.observers import Observer

# Not opening and closing: our own reads cause those.
_CHANGES: list[type[events.FileSystemEvent]] = [
    events.FileModifiedEvent,
    events.FileCreatedEvent,
    events.FileMovedEvent,
    events.FileDeletedEvent,
]


class Watcher(events.FileSystemEventHandler):
    """Calls `wake` on a thread of its own. Folders are watched, since a watch on a file leaves with the file."""

    def __init__(self, path: Path, wake: Callable[[], None]) -> None:
        self._path = path
        self._wake = wake
        self._names: frozenset[str] = frozenset()
        self._observer = Observer()
        self._observer.start()
        self.refresh()

    def refresh(self) -> None:
        """Watch the name and, if it is a link, the file that it leads to now."""
        places = {Path(os.path.realpath(self._path.parent), self._path.name), Path(os.path.realpath(self._path))}
        self._names = frozenset(place.name for place in places)
        for folder in {place.parent for place in places}:
            # The system's watches may be used up, or the folder gone. Polling then does the job alone.
            with contextlib.suppress(OSError):
                self._observer.schedule(self, str(folder), event_filter=_CHANGES)

    def on_any_event(self, event: events.FileSystemEvent) -> None:
        if any(Path(os.fsdecode(path)).name in self._names for path in (event.src_path, event.dest_path)):
            self._wake()

    def close(self) -> None:
        self._observer.stop()
        self._observer.join()
