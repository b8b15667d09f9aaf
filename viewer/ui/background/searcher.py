"""The thread that keeps one filter, or one find, up with a log."""

from typing import NamedTuple

from PySide6.QtCore import QObject

from viewer.errors import SteplogError
from viewer.log import Snapshot
from viewer.query import Filter, Matches, Search
from viewer.ui.background.worker import Worker

_FIRST_SLICE_SECONDS = 0.015
SLICE_SECONDS = 0.1


class Found(NamedTuple):
    filter: Filter
    generation: int  # of the lines that were searched
    matches: Matches | None
    fault: str | None = None  # why there are none


class Searcher(Worker):
    """Publishes a `Found` after each slice. A new filter cancels the search before it."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self._request: tuple[Filter, Snapshot] | None = None
        self._search: Search | None = None  # the thread's own, as is the next
        self._given_up: Filter | None = None

    def search(self, wanted: Filter, snapshot: Snapshot) -> None:
        self._request = wanted, snapshot
        self.wake()

    def cancel(self) -> None:
        self._request = None
        self._woken.set()

    def _work(self) -> float | None:
        request = self._request
        if request is None:
            self._search = self._given_up = None
            return None
        wanted, snapshot = request
        if wanted == self._given_up:
            return None
        seconds, self._given_up = SLICE_SECONDS, None
        try:
            if self._search is None or self._search.filter != wanted:
                self._search, seconds = Search(wanted), _FIRST_SLICE_SECONDS
            has_more = self._search.advance(snapshot.lines, snapshot.problems, seconds)
        except SteplogError as error:
            self._search, self._given_up = None, wanted
            self._publish(Found(wanted, snapshot.lines.generation, None, str(error)))
            return None
        self._publish(Found(wanted, snapshot.lines.generation, self._search.matches))
        return 0 if has_more else None
