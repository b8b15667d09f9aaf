"""Join the filter panel to what the view shows."""

import contextlib

from PySide6.QtCore import QObject, Signal

from viewer.query import Pattern, PatternError, compile_pattern
from viewer.text.units import count_of
from viewer.ui.filter_state import StepChoice, Term
from viewer.ui.log_view import LogView
from viewer.ui.panels.filter_panel import FilterPanel
from viewer.ui.tab.display import Display
from viewer.ui.tab.finding import Finding


class Filtering(QObject):
    told = Signal(str)

    def __init__(self, panel: FilterPanel, view: LogView, display: Display, finding: Finding, parent: QObject) -> None:
        super().__init__(parent)
        self._panel = panel
        self._view = view
        self._display = display
        self._finding = finding
        panel.changed.connect(self._apply_edit)
        panel.whole_log.toggled.connect(self._apply)
        panel.step_wanted.connect(self.keep_step)
        display.changed.connect(self._show_result)
        finding.pattern_changed.connect(self._paint_matches)

    def flip(self) -> None:
        if self._display.filter.is_on:
            self._panel.whole_log.toggle()
        else:
            self.told.emit("There is no filter to switch off")

    def keep_step(self, number: int | None = None) -> None:
        """Without a step, that of the current line."""
        snapshot, number = self._display.snapshot, self._display.current_step if number is None else number
        if snapshot and number is not None:
            step = snapshot.steps[number]
            self._panel.change(step=StepChoice(step.title, step.line))
        else:
            self.told.emit("The current line is in no step")

    def add_selection(self, *, excludes: bool) -> None:
        if text := self._finding.selected_text() or self._view.word_at_cursor():
            self._panel.add_term(Term(Pattern(text), excludes))

    def _apply_edit(self) -> None:
        self._panel.whole_log.setChecked(False)
        self._apply()
        self._paint_matches()

    def _apply(self) -> None:
        self._display.set_filter(self._panel.state, self._panel.whole_log.isChecked())

    def _paint_matches(self) -> None:
        """Those of the find, or else of the filter's terms."""
        if self._finding.pattern:
            self._view.set_search([self._finding.pattern])
            return
        patterns = []
        for term in self._panel.state.terms:
            with contextlib.suppress(PatternError):  # a stored one; the panel says what is wrong with it
                patterns += [compile_pattern(term.pattern)] if term.is_on and not term.excludes else []
        self._view.set_search(patterns)

    def _show_result(self) -> None:
        snapshot, search = self._display.snapshot, self._display.filter
        if not snapshot:
            return
        self._panel.show_offers(snapshot.problems, bool(snapshot.steps), bool(self._display.marks))
        count = "" if search.fault or not search.is_on else "Filtering…"
        if (matches := search.current_matches) is not None:
            count = count_of(matches.match_count, "line") + (
                "" if search.is_complete else f" in the first {search.share:.0%}"
            )
        self._panel.show_result(count, search.fault)
