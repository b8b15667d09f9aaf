"""The thread that finds the runs of like lines, while they are to be folded."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from PySide6.QtCore import QObject

from viewer.ui.background.live_count import LiveCount, Scope
from viewer.ui.model.parts import REPEATS
from viewer.ui.model.tab_model import TabModel

if TYPE_CHECKING:
    from viewer.query.kinds import KindCounter
    from viewer.query.repeats import Repeats


class _Finding:
    """The repeats of a log that may grow. None hides a match."""

    def __init__(self, kinds: "KindCounter") -> None:
        self._kinds = kinds
        self._found: Repeats | None = None

    def find(self, scope: Scope) -> Iterator["Repeats | None"]:
        from viewer.query.repeats import find_repeats  # the first screen does without it

        for _ in self._kinds.counting(scope.document):
            yield None
        self._found = find_repeats(scope.document, self._kinds.count_all(scope.document), self._found)
        yield self._found if scope.matches is None else self._found.showing(scope.matches)


class RepeatFinder(LiveCount[_Finding]):
    """It hands what it finds to the model."""

    def __init__(self, model: TabModel, parent: QObject) -> None:
        super().__init__(model, lambda: _Finding(model.kind_counter), _Finding.find, parent)
        self._folded: Repeats | None = None
        self.counted.connect(self._fold)

    def show_model(self) -> None:
        model = self._model
        if not REPEATS.is_wanted(model):
            self.forget()
            self._fold(None)
        elif model.is_filtered or (model.is_following and not REPEATS.is_chosen(model)):
            self.pause()  # unasked, a line that has just come must not fold away
        else:
            self.keep_up(next((search for search in (model.find, model.filter) if search.is_on), None))

    def _fold(self, repeats: "Repeats | None") -> None:
        if repeats is not self._folded:
            self._folded = repeats
            self._model.take_repeats(repeats)
            for notice in repeats.notices if repeats else ():
                self._model.told.emit(notice.text)
