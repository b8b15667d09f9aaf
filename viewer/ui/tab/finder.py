"""Find as you type, and step from match to match."""

from typing import NamedTuple

from PySide6.QtCore import QObject, Signal

from viewer.query import CompiledPattern, Pattern, compile_pattern
from viewer.ui.background.task import TaskRunner
from viewer.ui.background.worker import describe_error
from viewer.ui.log_view import LogView
from viewer.ui.model.tab_model import TabModel
from viewer.ui.panels.find_bar import FindBar
from viewer.ui.tab.next_match import FindStart, FindStop, next_match

_LONGEST_SELECTION = 500


class _PendingFind(NamedTuple):
    """A move to the next match that is waiting for the search to get far enough."""

    start: FindStart
    is_typed: bool


class Finder(QObject):
    """The find bar's work: it sets the model's pattern, and jumps to a match once the search has got that far."""

    used = Signal(str)

    def __init__(self, model: TabModel, bar: FindBar, view: LogView, parent: QObject) -> None:
        super().__init__(parent)
        self.pattern: CompiledPattern | None = None
        self._bar = bar
        self._view = view
        self._model = model
        self._search = model.find
        self._locator = TaskRunner(self)
        self._pending: _PendingFind | None = None
        self._stop: FindStop | None = None  # the match last gone to
        self._typing_from: int | None = None
        self._is_in_history = False
        bar.input.edited.connect(self._read_pattern)
        bar.stepped.connect(lambda backwards: self.step(backwards=backwards))
        bar.close_requested.connect(self.close)
        model.changed.connect(self._take_matches)
        model.moved.connect(self._show_count)
        view.user_moved.connect(self._forget_place)
        self._locator.failed.connect(self._give_up)

    @property
    def is_busy(self) -> bool:
        return self._pending is not None or self._locator.is_busy

    def open(self) -> None:
        """A short selection is filled in."""
        self._bar.show()
        self._typing_from = None
        if text := self.selected_text():
            self._look_for(text)
        elif self.pattern is None:
            self._read_pattern(moves=False)
        self._bar.input.activate()

    def close(self) -> None:
        self._bar.hide()
        self._view.setFocus()
        self._set_pattern(None)

    def find_selection(self) -> None:
        if text := self.selected_word():
            self._bar.show()
            self._look_for(text)
            self.step()

    def step(self, *, backwards: bool = False) -> None:
        if self.pattern is None:
            self._bar.show()
            self._read_pattern(moves=False)
        if self.pattern is None:
            self._bar.input.activate()
            return
        if not self._is_in_history:  # the history is a file, and F3 may be held down
            self._is_in_history = True
            self.used.emit(self.pattern.pattern.text)
        line, selection = self._model.current_line or 0, self._view.selection
        column = self._stop.columns[0] if self._stop and self._stop.line == line else None
        if selection and selection.start[0] == line:
            column = selection.start[1]
        self._typing_from = None
        self._pending = _PendingFind(FindStart(line, column, backwards), is_typed=False)
        self._try_pending()

    def selected_text(self) -> str:
        selection, content = self._view.selection, self._model.content
        if (
            not selection
            or not content
            or selection.start[0] != selection.end[0]
            or selection.end[0] >= len(content.lines)
        ):
            return ""
        (line, start), (_, stop) = selection
        return "".join(content.lines.pieces(line, start, stop)) if stop - start <= _LONGEST_SELECTION else ""

    def selected_word(self) -> str:
        return self.selected_text() or self._view.word_at_cursor()

    def _look_for(self, text: str) -> None:
        self._bar.input.edited.disconnect(self._read_pattern)
        self._bar.input.set_pattern(Pattern(text, ignore_case=not self._bar.input.match_case.isChecked()))
        self._bar.input.edited.connect(self._read_pattern)
        self._read_pattern(moves=False)

    def _read_pattern(self, moves: bool = True) -> None:
        fault, pattern = self._bar.input.fault(), self._bar.input.pattern
        self._bar.fault.show_text(fault or "")
        if fault:
            return
        self._set_pattern(compile_pattern(pattern) if pattern else None)
        if pattern and moves:
            if self._typing_from is None:
                self._typing_from = self._model.current_line or 0
            self._pending = _PendingFind(FindStart(self._typing_from, None, backwards=False), is_typed=True)
            self._try_pending()

    def _set_pattern(self, pattern: CompiledPattern | None) -> None:
        self.pattern, self._pending, self._stop = pattern, None, None
        self._is_in_history = False
        self._locator.cancel()
        self._model.set_find(pattern.pattern if pattern else None)

    def _take_matches(self) -> None:
        if self._search.fault:
            self._bar.fault.show_text(self._search.fault)
            self._pending = None
        self._try_pending()
        self._show_count()

    def _try_pending(self) -> None:
        pending, matches, content = self._pending, self._search.current_matches, self._model.content
        document = self._model.document
        if not pending or matches is None or not content or not document or not self.pattern:
            return
        is_complete = self._search.is_complete
        if not is_complete and matches.searched_lines <= pending.start.line:
            return
        shown = content.rows if content.is_filtered else None
        steps = next_match(self.pattern, document.lines, matches, shown, pending.start, may_wrap=is_complete)
        if not self._locator.is_busy:
            self._locator.run(steps, lambda stop: self._arrive(pending, stop, is_complete))

    def _arrive(self, pending: _PendingFind, stop: FindStop | None, was_complete: bool) -> None:
        if pending is self._pending and (stop or was_complete):
            self._pending = None
        if stop:
            self._stop = stop
            if pending.is_typed:
                self._model.peek_at(stop.line, stop.columns, origin=pending.start.line)
            else:
                self._model.go_to(stop.line, stop.columns)
            if stop.has_wrapped:
                self._model.told.emit(f"Search wrapped to the {'end' if pending.start.backwards else 'start'}")
        elif was_complete and (matches := self._search.matches):
            self._model.told.emit(f"The filter hides all {matches.match_count:,} matching lines")
        if pending is not self._pending or self._search.is_complete:
            self._try_pending()

    def _give_up(self, error: Exception) -> None:
        self._pending = None
        self._model.told.emit(describe_error(error))

    def _forget_place(self) -> None:
        self._pending = self._stop = self._typing_from = None

    def _show_count(self) -> None:
        matches, line = self._search.current_matches, self._model.current_line
        if matches is None:
            self._bar.count.show_text("Searching…" if self.pattern and not self._search.fault else "")
            return
        total = f"{matches.match_count:,}" + ("" if self._search.is_complete else "+")
        if not matches.match_count:
            self._bar.count.show_text(
                "No match" if self._search.is_complete else f"Searching… {self._search.share:.0%}"
            )
        elif line is not None and matches.is_match(line):
            self._bar.count.show_text(f"{matches.rank(line) + 1:,} of {total}")
        else:
            self._bar.count.show_text(f"{total} found")
