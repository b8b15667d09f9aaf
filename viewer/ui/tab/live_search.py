"""Keep a filter, or a find, up with a log."""

from PySide6.QtCore import QObject, Signal

from viewer.log import Snapshot
from viewer.query import Filter, Matches
from viewer.ui.background.searcher import Found, Searcher
from viewer.ui.background.worker import describe_error

_NEARLY_ALL = 0.99


class LiveSearch(QObject):
    """The last good result stays until the next one has come, and so through a faulty pattern too."""

    changed = Signal()

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.wanted = Filter()
        self.matches: Matches | None = None
        self.fault = ""
        self._answered: Filter | None = None
        self._snapshot: Snapshot | None = None
        self._searcher = Searcher(self)
        self._searcher.published.connect(self._take)
        self._searcher.failed.connect(lambda error: self._fail(describe_error(error)))

    @property
    def is_on(self) -> bool:
        return not self.wanted.is_empty

    @property
    def current_matches(self) -> Matches | None:
        """None while `matches` are still those of an earlier filter."""
        return self.matches if self._answered == self.wanted else None

    @property
    def is_complete(self) -> bool:
        matches, snapshot = self.current_matches, self._snapshot
        if matches is None or snapshot is None:
            return False
        return snapshot.progress is None and matches.progress is None

    @property
    def share(self) -> float:
        """How much of the log has been searched, counting what has yet to be read. Short of 1 until it is complete."""
        matches, snapshot = self.current_matches, self._snapshot
        if matches is None or snapshot is None:
            return 0.0
        read = 1.0 if snapshot.progress is None else snapshot.progress
        return (
            1.0 if self.is_complete else min(_NEARLY_ALL, read * matches.searched_lines / max(1, len(snapshot.lines)))
        )

    def update(self, wanted: Filter, snapshot: Snapshot) -> None:
        if wanted == self.wanted and snapshot is self._snapshot:
            return
        if wanted.is_empty or (self._snapshot and self._snapshot.lines.generation != snapshot.lines.generation):
            self.matches = self._answered = None
        if wanted != self.wanted:
            self.fault = ""
        self.wanted, self._snapshot = wanted, snapshot
        if wanted.is_empty:
            self._searcher.cancel()
        else:
            self._searcher.search(wanted, snapshot)

    def stop(self) -> None:
        self._searcher.stop()

    def _take(self, found: Found) -> None:
        if found.filter != self.wanted:
            return
        if found.fault:
            self._fail(found.fault)
        elif self._snapshot and found.generation == self._snapshot.lines.generation:
            self.matches, self._answered = found.matches, found.filter
            self.changed.emit()

    def _fail(self, fault: str) -> None:
        self.fault, self._answered = fault, None
        self.changed.emit()
