"""The tree of steps, with where the time went. A step is expanded here just when it is unfolded in the log."""

import numpy as np
from PySide6.QtCore import QPoint, Qt, Signal
from PySide6.QtWidgets import QFrame, QLineEdit, QWidget

from viewer.document import Document
from viewer.problems import Severity
from viewer.steps import Status, Step
from viewer.text.units import count_of, format_duration
from viewer.ui.icons import SEVERITY_SHAPES
from viewer.ui.log_view.annotations import tally
from viewer.ui.model.folding import Folds
from viewer.ui.panels.item_list import ItemList, ItemRow
from viewer.ui.panels.widgets import in_column, in_row, plain_label, tool_button
from viewer.ui.theme import Theme

_NO_BAR = (0.0, -1.0)


class StepPanel(QWidget):
    step_chosen = Signal(int)
    step_toggled = Signal(int)
    menu_requested = Signal(int, QPoint)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._shown: tuple[Document, Folds] | None = None
        self._numbers = np.empty(0, np.int64)  # the step on each row
        self._longest = 0.0
        self._widest_duration = ""
        self._running_seconds = 0.0
        self._tracked_line: int | None = 0
        self.items = ItemList("Steps", self._row_at, theme)
        self.search = QLineEdit(placeholderText="Search steps", clearButtonEnabled=True)
        self.search.setAccessibleName("Search steps")
        self.slowest_first = tool_button("Slowest", "Sort the steps by duration", is_checkable=True)
        self.no_match = plain_label("No step has that in its title.", "dimmed")
        self.no_match.hide()
        self.items.viewport().setLayout(in_column(self.no_match))
        self.no_match.setAlignment(Qt.AlignmentFlag.AlignCenter)
        header = QFrame()
        header.setObjectName("header")
        header.setLayout(
            in_row(plain_label("Steps", "heading"), self.search, self.slowest_first, margins=(8, 3), spacing=8)
        )
        self.setLayout(in_column(header, self.items))
        self.search.textChanged.connect(self._rearrange)
        self.search.returnPressed.connect(self._choose_first)
        self.slowest_first.toggled.connect(self._rearrange)
        self.items.chosen.connect(lambda row: self.step_chosen.emit(self.step_on(row)))
        self.items.toggled.connect(lambda row: self.step_toggled.emit(self.step_on(row)))
        self.items.customContextMenuRequested.connect(self._request_menu)

    def step_on(self, row: int) -> int:
        return int(self._numbers[row])

    def show_steps(self, document: Document, folds: Folds) -> None:
        self._shown = document, folds
        self._longest = float(np.fmax.reduce(document.steps.durations, initial=0))
        self._widest_duration = format_duration(self._longest) if self._longest >= 60 else "0.0s"
        self.slowest_first.setVisible(self._longest > 0)
        self._arrange()

    def set_running_seconds(self, seconds: float) -> None:
        """The time since the last line came, which a running step has taken too."""
        if seconds != self._running_seconds:
            self._running_seconds = seconds
            self.items.refresh(len(self._numbers))

    def track(self, line: int | None) -> None:
        """Point at the innermost step on show that holds a line. A sorted or searched list stays where it is."""
        self._tracked_line = line
        if self._shown and not self._is_flat and not self.items.hasFocus():
            self._point_at(line)

    def resume_tracking(self) -> None:
        self.track(self._tracked_line)

    def _point_at(self, line: int | None) -> None:
        path = self._shown[0].steps.path(line) if self._shown and line is not None else []
        rows = (np.flatnonzero(self._numbers == step) for step in reversed(path))
        self.items.point_at(next((int(found[0]) for found in rows if len(found)), None))

    @property
    def _is_flat(self) -> bool:
        return bool(self.search.text()) or self.slowest_first.isChecked()

    def _rearrange(self) -> None:
        self.items.clearSelection()  # its row is about to hold another step
        self.items.scrollToTop()
        self._arrange()

    def _arrange(self) -> None:
        if not self._shown:
            return
        steps, folds = self._shown[0].steps, self._shown[1]
        if self.search.text():
            self._numbers = np.array(steps.titled(self.search.text()), np.int64)
        else:
            self._numbers = np.arange(len(steps)) if self._is_flat else folds.visible_steps
        if self.slowest_first.isChecked():
            self._numbers = self._numbers[np.argsort(-steps.durations[self._numbers], kind="stable")]
        self.items.refresh(len(self._numbers))
        self.no_match.setVisible(bool(self.search.text()) and not len(self._numbers))
        self.resume_tracking()

    def _choose_first(self) -> None:
        if len(self._numbers):
            self.items.setFocus()
            self.items.point_at(0)
            self.step_chosen.emit(self.step_on(0))

    def _request_menu(self, point: QPoint) -> None:
        row = self.items.rowAt(point.y())
        row = self.items.currentIndex().row() if row < 0 else row
        if row >= 0:
            self.items.point_at(row)  # so that it is plain which step the menu is for
            self.menu_requested.emit(self.step_on(row), self.items.viewport().mapToGlobal(point))

    def _row_at(self, row: int) -> ItemRow:
        assert self._shown
        (document, folds), number = self._shown, self.step_on(row)
        step = document.steps[number]
        if step.status is Status.RUNNING and step.seconds is not None:
            step = step._replace(seconds=step.seconds + self._running_seconds)
        counts, is_survived = tally(document.problems, document.steps, number)
        duration = "" if step.seconds is None else format_duration(step.seconds)
        facts = [step.status.value, duration, f"lines {step.line + 1:,} to {step.end_line + 1:,}"]
        facts += [count_of(count, severity.name.lower()) for severity, count in counts.items()]
        has_children = not self._is_flat and document.steps.has_children(number)
        return ItemRow(
            text=step.title,
            details=", ".join(filter(None, facts)),
            icon=step.status.value,
            depth=0 if self._is_flat else step.depth,
            is_expanded=not folds.is_folded[number] if has_children else None,
            is_played_down=step.status is Status.SKIPPED,
            badge=next(((SEVERITY_SHAPES[severity], f"{count:,}") for severity, count in counts.items()), None),
            is_badge_played_down=is_survived and Severity.ERROR in counts,
            figure=duration if self._longest else None,
            widest_figure=self._widest_duration,
            bar=self._bar(step, document.steps.seconds) if document.steps.seconds else self._bare_bar(step),
        )

    def _bar(self, step: Step, job_seconds: float) -> tuple[float, float]:
        job_seconds += self._running_seconds
        return _NO_BAR if step.seconds is None else ((step.start or 0) / job_seconds, step.seconds / job_seconds)

    def _bare_bar(self, step: Step) -> tuple[float, float] | None:
        """With durations but no clock there is no time line, so the bars only compare lengths."""
        if not self._longest:
            return None
        return _NO_BAR if step.seconds is None else (0.0, step.seconds / self._longest)
