"""The filter panel: one row that is always there, and a second for terms and times once there are any."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QComboBox, QFrame, QLineEdit, QSpinBox, QToolButton, QWidget

from viewer.problems import Problems, Severity
from viewer.text.units import shortened
from viewer.ui.filter_state import FilterState, Term
from viewer.ui.icons import icon, severity_icon
from viewer.ui.panels.chips import Chips
from viewer.ui.panels.pattern_input import PatternInput
from viewer.ui.panels.widgets import ElidedLabel, in_column, in_row, menu_text, plain_label, tool_button
from viewer.ui.theme import Theme

_MOST_CONTEXT = 9999
_STEP_TITLE_LENGTH = 18


class FilterPanel(QFrame):
    changed = Signal()
    step_wanted = Signal()  # only the tab knows which step "this" is
    term_added = Signal(str)

    def __init__(self, history: Callable[[], list[str]], theme: Theme) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.setAccessibleName("Filter panel")
        self._fixed = FilterState()  # all but the term being typed
        self._typed: Term | None = None  # the last that was valid
        self._is_showing = False
        self.mode = QComboBox()
        self.mode.setAccessibleName("Show or hide matching lines")
        self.mode.addItems(["Show", "Hide"])
        self.input = PatternInput("Filter", "Filter lines; Enter keeps the term", history)
        self.levels = {
            Severity.ERROR: tool_button("Errors", "Show only errors", is_checkable=True),
            Severity.WARNING: tool_button("Warnings", "Show only warnings and errors", is_checkable=True),
        }
        self.step = tool_button("This step", "Show only the current step", is_checkable=True)
        self.marked = tool_button("Marked", "Show only marked lines", is_checkable=True)
        self.time = tool_button("Time", "Show only a range of time", is_checkable=True)
        self.saved = tool_button("", "Saved filters")
        self.saved.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        self.chips = Chips()
        self.since = QLineEdit(placeholderText="Since, as 14:30")
        self.since.setAccessibleName("Since")
        self.until = QLineEdit(placeholderText="Until")
        self.until.setAccessibleName("Until")
        self.match_all = tool_button("Match all", "A line must hold every term, not just any", is_checkable=True)
        self.context = QSpinBox(maximum=_MOST_CONTEXT)
        self.context.setAccessibleName("Lines of context")
        self.count = plain_label(style="heading")
        self.fault = ElidedLabel("fault")
        self.whole_log = tool_button("Whole log", "Show the whole log, on the same line", is_checkable=True)
        self.clear_button = tool_button("Clear", "Clear the filter")
        self.clear_button.setObjectName("framed")
        self._details = QWidget()
        self._lay_out()
        self._connect()
        self.set_theme(theme)
        self._show_state()

    @property
    def state(self) -> FilterState:
        return replace(self._fixed, terms=(*self._fixed.terms, self._typed)) if self._typed else self._fixed

    def set_state(self, state: FilterState) -> None:
        self._fixed, self._typed = state, None
        self._is_showing = True
        self.input.field.clear()
        self.time.setChecked(False)
        self._announce()

    def change(self, **values: Any) -> None:
        if not self._is_showing:
            self._fixed = replace(self._fixed, **values)
            self._announce()

    def add_term(self, term: Term) -> None:
        self.change(terms=(*(each for each in self._fixed.terms if each.pattern != term.pattern), term))

    def set_theme(self, theme: Theme) -> None:
        self.saved.setIcon(icon("star", theme))
        for severity, button in self.levels.items():
            button.setIcon(severity_icon(severity, theme))

    def show_offers(self, problems: Problems, has_steps: bool, has_marks: bool) -> None:
        for severity, button in self.levels.items():
            button.setText(f"{severity.name.title()}s {problems.count(severity):,}")
        self.step.setVisible(has_steps or self.step.isChecked())
        self.marked.setVisible(has_marks or self.marked.isChecked())

    def show_result(self, count: str, fault: str) -> None:
        self.count.setText(count)
        self.fault.show_text(self.input.fault() or fault)
        self.fault.setVisible(bool(self.fault.text()))

    def _lay_out(self) -> None:
        self.fault.hide()  # on a row of its own, where it can be read in full and leaves the terms their room
        first_row = QWidget()
        buttons = (*self.levels.values(), self.step, self.marked, self.time, self.saved)
        layout = in_row(self.mode, self.input, *buttons)
        layout.setStretchFactor(self.input, 1)
        first_row.setLayout(layout)
        results = (self.match_all, plain_label("Context"), self.context, self.whole_log, self.clear_button)
        layout = in_row(self.count, self.chips, self.since, self.until, *results, spacing=8)
        layout.setStretchFactor(self.chips, 1)
        self._details.setLayout(layout)
        self.setLayout(in_column(self.fault, self._details, first_row, margins=(8, 4), spacing=4))

    def _connect(self) -> None:
        self.input.edited.connect(self._read_typed)
        self.mode.currentIndexChanged.connect(self._read_typed)
        self.input.submitted.connect(self._keep_typed)
        for severity, button in self.levels.items():
            button.toggled.connect(lambda is_on, level=severity: self.change(level=level if is_on else None))
        self.step.clicked.connect(self._toggle_step)
        self.marked.toggled.connect(lambda is_on: self.change(marked_only=is_on))
        self.time.clicked.connect(self._toggle_time)
        self.since.textChanged.connect(lambda text: self.change(since=text))
        self.until.textChanged.connect(lambda text: self.change(until=text))
        self.match_all.toggled.connect(lambda is_on: self.change(match_all=is_on))
        self.context.valueChanged.connect(lambda count: self.change(context=count))
        self.clear_button.clicked.connect(lambda: self.set_state(FilterState()))
        self.chips.switched.connect(lambda place: self._replace_term(place, is_on=not self._fixed.terms[place].is_on))
        self.chips.inverted.connect(
            lambda place: self._replace_term(place, excludes=not self._fixed.terms[place].excludes)
        )
        self.chips.removed.connect(self._remove_term)
        self.chips.edit_requested.connect(self._edit_term)

    def _read_typed(self) -> None:
        if self._is_showing:
            return
        if not self.input.fault():
            pattern = self.input.pattern
            self._typed = Term(pattern, excludes=self.mode.currentIndex() == 1) if pattern else None
        self._announce()

    def _keep_typed(self, is_inverted: bool = False) -> None:
        if (term := self._typed) and not self.input.fault():
            self._typed = None
            self.add_term(term._replace(excludes=term.excludes != is_inverted))
            self.input.field.clear()
            self.term_added.emit(term.pattern.text)

    def _replace_term(self, place: int, **values: Any) -> None:
        terms = list(self._fixed.terms)
        terms[place] = terms[place]._replace(**values)
        self.change(terms=tuple(terms))

    def _remove_term(self, place: int) -> None:
        self.change(terms=self._fixed.terms[:place] + self._fixed.terms[place + 1 :])

    def _edit_term(self, place: int) -> None:
        term = self._fixed.terms[place]
        self._remove_term(place)
        self._keep_typed()
        self.mode.setCurrentIndex(int(term.excludes))
        self.input.set_pattern(term.pattern)
        self.input.activate()

    def _toggle_step(self) -> None:
        if self._fixed.step:
            self.change(step=None)
        else:
            self.step.setChecked(False)
            self.step_wanted.emit()

    def _toggle_time(self, is_on: bool) -> None:
        self.change(since="", until="")
        if is_on:
            self.since.setFocus()

    def _announce(self) -> None:
        self._show_state()
        self.changed.emit()

    def _show_state(self) -> None:
        state, self._is_showing = self.state, True
        self.chips.show_terms(self._fixed.terms)
        for severity, button in self.levels.items():
            button.setChecked(state.level is severity)
        self.step.setChecked(state.step is not None)
        title = state.step.title if state.step else "This step"
        self.step.setText(menu_text(shortened(title, _STEP_TITLE_LENGTH)))
        self.marked.setChecked(state.marked_only)
        self.time.setChecked(self.time.isChecked() or bool(state.since or state.until))
        for field, text in ((self.since, state.since), (self.until, state.until)):
            if field.text() != text:
                field.setText(text)
            field.setVisible(self.time.isChecked())
        self.match_all.setChecked(state.match_all)
        self.match_all.setVisible(sum(not term.excludes for term in state.terms) > 1)
        self.context.setValue(min(state.context, _MOST_CONTEXT))
        is_in_use = replace(state, context=0, match_all=False) != FilterState()
        self._details.setVisible(is_in_use or self.time.isChecked() or bool(self.input.field.text()))
        self._is_showing = False
