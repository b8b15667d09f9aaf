"""Decide which lines the view shows, from the latest reading, the folds, the filter and the marks."""

from PySide6.QtCore import QObject, Signal

from viewer.log import Snapshot
from viewer.query import AllRows, Matches, RevealedRows, Rows
from viewer.ui.background.reader import Reading
from viewer.ui.filter_state import FilterState
from viewer.ui.folding import Folding, Folds
from viewer.ui.log_view import Content, LogView
from viewer.ui.storage.marks import Marks
from viewer.ui.tab.live_search import LiveSearch
from viewer.ui.tab.placeholder import placeholder

_GAP_LINES_AT_ONCE = 100


class Display(QObject):
    changed = Signal()

    def __init__(self, view: LogView, marks: Marks, parent: QObject) -> None:
        super().__init__(parent)
        self.reading: Reading | None = None
        self.content: Content | None = None
        self.folds: Folds | None = None
        self.marks: frozenset[int] = frozenset()
        self.filter = LiveSearch(self)
        self._view = view
        self._stored_marks = marks
        self._folding = Folding()
        self._filter_state = FilterState()
        self._shows_whole_log = False
        self._revealed: list[tuple[int, int]] = []  # lines shown in spite of the filter
        self._pinned: int | None = None  # a line to unfold, as soon as it has been read
        self._find_matches: Matches | None = None
        self._is_in_tail = False
        self.filter.changed.connect(self._refresh)
        view.following_changed.connect(self._refresh)

    @property
    def snapshot(self) -> Snapshot | None:
        return self.reading.snapshot if self.reading else None

    @property
    def current_line(self) -> int | None:
        """None before the first reading, and in a tail that has no line numbers yet."""
        return self._view.current_line if self.content and self.content.is_numbered and self.content.lines else None

    @property
    def current_step(self) -> int | None:
        snapshot, line = self.snapshot, self.current_line
        return snapshot.steps.step_at(line) if snapshot and line is not None else None

    @property
    def is_in_tail(self) -> bool:
        return self._is_in_tail

    @property
    def is_filtered(self) -> bool:
        return self.filter.is_on and not self._shows_whole_log

    def show_reading(self, reading: Reading) -> None:
        before, self.reading = self.snapshot, reading
        if before and before.lines.generation != reading.snapshot.lines.generation:
            self._revealed, self._find_matches = [], None
            self._folding.choose_for_all(None)
            self._pinned = None if self._view.is_following else self._view.current_line
        elif before and not self._view.is_following and not self._is_in_tail and before.progress is None:
            self._keep_open(before, self._view.current_line)  # a step that ends must not fold under its reader
        self._refold()

    def set_filter(self, state: FilterState, shows_whole_log: bool) -> None:
        was_filtered = self.is_filtered
        if state != self._filter_state:
            self._filter_state, self._revealed = state, []
        self._shows_whole_log = shows_whole_log
        self._refresh()
        if was_filtered and not self.is_filtered and (line := self.current_line) is not None:
            self.reveal(line)

    def set_find_matches(self, matches: Matches | None) -> None:
        if matches is not self._find_matches:
            self._find_matches = matches
            self._refresh()

    def reveal(self, line: int) -> None:
        """Undo whatever hides a line."""
        self._pinned, self._is_in_tail = line, False
        if self.is_filtered and self.content and not self.content.rows.shows(line):
            self._revealed.append((line, line))
        self._refold()

    def peek(self, line: int) -> None:
        """Unfold a line that has been read, for the moment."""
        if snapshot := self.snapshot:
            self._is_in_tail = False
            self._folding.peek(_hiding_steps(snapshot, line))
            self._refold()

    def reveal_gap(self, first: int, last: int) -> None:
        """A long gap opens from both ends, a part at a time."""
        half = _GAP_LINES_AT_ONCE // 2
        self._revealed += [(first, min(last, first + half - 1)), (max(first, last - half + 1), last)]
        self._refresh()

    def set_folded(self, step: int, is_folded: bool) -> None:
        self._folding.choose([step], is_folded)
        self._refold()

    def set_all_folded(self, is_folded: bool) -> None:
        self._folding.choose_for_all(is_folded)
        self._refold()

    def toggle_mark(self, line: int) -> None:
        if self.snapshot and not self._is_in_tail and line < len(self.snapshot.lines):
            self._stored_marks.toggle(self.snapshot.lines, line)
            self._refresh()

    def clear_marks(self) -> None:
        self._stored_marks.clear()
        self._refresh()

    def _keep_open(self, snapshot: Snapshot, line: int) -> None:
        if self.folds:
            self._folding.choose((step for step in snapshot.steps.path(line) if not self.folds.is_folded[step]), False)

    def _refold(self) -> None:
        if not (snapshot := self.snapshot):
            return
        if self._pinned is not None and (self._pinned < len(snapshot.lines) or snapshot.progress is None):
            self._folding.choose(_hiding_steps(snapshot, self._pinned), False)
            self._pinned = None
        self.folds = self._folding.folds(snapshot.steps, len(snapshot.lines))
        self._refresh()

    def _refresh(self) -> None:
        if not self.reading or not self.folds:
            return
        snapshot, tail = self.reading.snapshot, self.reading.tail
        self.marks = self._stored_marks.shown(snapshot.lines)
        self.filter.update(self._filter_state.to_filter(snapshot.steps, self.marks), snapshot)
        self._is_in_tail = bool(tail) and not self.is_filtered and (self._view.is_following or self._is_in_tail)
        if tail and self._is_in_tail:
            self.content = Content(tail, AllRows(len(tail)), is_numbered=False)
        else:
            self.content = self._content_of(snapshot, self.folds)
        self.content = self.content._replace(
            seams=frozenset(notice.offset for notice in snapshot.notices if notice.offset),
            placeholder="" if self.content.rows else placeholder(snapshot, self.filter),
        )
        self._view.set_content(self.content)
        self.changed.emit()

    def _content_of(self, snapshot: Snapshot, folds: Folds) -> Content:
        content = Content(
            snapshot.lines, folds.rows, snapshot.steps, snapshot.problems, self._find_matches, folds, self.marks
        )
        if not self.is_filtered or (self.filter.matches is None and self._was_unfiltered(snapshot)):
            return content
        rows: Rows = self.filter.matches or AllRows(0)
        if revealed := [(first, min(last, len(snapshot.lines) - 1)) for first, last in self._revealed]:
            rows = RevealedRows(rows, revealed)
        return content._replace(rows=rows, is_filtered=True)

    def _was_unfiltered(self, snapshot: Snapshot) -> bool:
        """Until a filter's first result comes, what is on screen stays there."""
        return bool(
            self.content and not self.content.is_filtered and self.content.lines.generation == snapshot.lines.generation
        )


def _hiding_steps(snapshot: Snapshot, line: int) -> list[int]:
    """A folded step still shows its first line."""
    return [step for step in snapshot.steps.path(line) if snapshot.steps.lines[step] < line]
