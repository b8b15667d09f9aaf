"""The verdict, and the likely cause."""

from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QSizePolicy, QWidget

from viewer.diagnosis import Diagnosis
from viewer.document import Document
from viewer.problems import Severity, Verdict
from viewer.steps import Status
from viewer.text.units import count_of, format_duration, shortened
from viewer.ui.icons import status_icon
from viewer.ui.model import jumps
from viewer.ui.model.tab_model import TabModel
from viewer.ui.panels.problem_panel import gist_first
from viewer.ui.panels.widgets import ElidedLabel, in_column, in_row
from viewer.ui.theme import Theme

_ICON_SIZE = 24
_TITLE_LENGTH = 52


class Banner(QFrame):
    """The strip above a build's log. It stays away where there is nothing to tell."""

    def __init__(self, model: TabModel, theme: Theme) -> None:
        super().__init__()
        self.setObjectName("banner")
        self.setAccessibleName("Verdict")
        self.hide()
        self._model = model
        self._theme = theme
        self._status = Status.UNKNOWN
        self._icon = QLabel()
        self.headline = ElidedLabel("heading")
        self._remark = ElidedLabel("dimmed")
        self.cause = ElidedLabel()
        self.go_button = QPushButton("Go to cause")
        self.copy_button = QPushButton("Copy report")
        self.go_button.clicked.connect(lambda: jumps.to_cause(model))
        model.changed.connect(self._show_diagnosis)
        first_row, texts = QWidget(), QWidget()
        self._remark.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Fixed)  # it gives way first
        layout = in_row(self.headline, self._remark, spacing=12)
        layout.setStretchFactor(self._remark, 1)
        first_row.setLayout(layout)
        texts.setLayout(in_column(first_row, self.cause, spacing=2))
        layout = in_row(self._icon, texts, self.go_button, self.copy_button, margins=(10, 6), spacing=10)
        layout.setStretchFactor(texts, 1)
        self.setLayout(layout)

    def set_theme(self, theme: Theme) -> None:
        self._theme = theme
        self._show_status(self._status)

    def _show_diagnosis(self) -> None:
        if not (update := self._model.update):
            return
        document, diagnosis, cause_number = update.document, update.diagnosis, self._model.cause_number
        if diagnosis is None or (diagnosis.verdict is Verdict.UNKNOWN and not document.is_build):
            self.hide()
            return
        is_running = diagnosis.verdict is Verdict.UNKNOWN and document.is_growing
        status = Status.RUNNING if is_running else Status(diagnosis.verdict.value)
        if status is not self._status or self.isHidden():
            self._show_status(status)
        self.headline.show_text(_headline(document, diagnosis, status))
        causes = diagnosis.causes
        if causes:
            cause = causes[cause_number % len(causes)]
            which = f" {cause_number % len(causes) + 1} of {len(causes)}" if len(causes) > 1 else ""
            self._remark.show_text(f"Likely cause{which}, line {cause.problem.line + 1:,}: {cause.reason}")
            self.cause.show_text(gist_first(cause.problem.text))
        else:
            self._remark.show_text(_remark(document, status))
        self.cause.setVisible(bool(causes))
        self.go_button.setVisible(bool(causes))
        self.show()

    def _show_status(self, status: Status) -> None:
        self._status = status
        self._icon.setPixmap(status_icon(status, self._theme).pixmap(_ICON_SIZE, _ICON_SIZE))
        self.setProperty("status", status.value)
        self.style().polish(self)


def _headline(document: Document, diagnosis: Diagnosis, status: Status) -> str:
    steps = document.steps
    if status is Status.UNKNOWN:
        return "No verdict"
    if status is Status.PASSED:
        return "Passed" + (f" in {format_duration(steps.seconds)}" if steps.seconds else "")
    if status is Status.RUNNING:
        return "Running" + "".join(
            f" {_quoted(steps.titles[step])}" for step in steps.path(len(document.lines) - 1)[-1:]
        )
    if diagnosis.failed_step is None or diagnosis.failed_step >= len(steps):
        return "Failed"
    step = steps[diagnosis.failed_step]
    return f"Failed in {_quoted(step.title)}" + (f" after {format_duration(step.seconds)}" if step.seconds else "")


def _quoted(title: str) -> str:
    return f"“{shortened(title, _TITLE_LENGTH)}”"


def _remark(document: Document, status: Status) -> str:
    if status is Status.UNKNOWN:
        return "The log ends without saying whether the build passed."
    errors, warnings = (document.problems.count(severity) for severity in (Severity.ERROR, Severity.WARNING))
    survived = " that it survived" if status is Status.PASSED and errors else ""
    return f"{count_of(errors, 'error')}{survived}, {count_of(warnings, 'warning')}"
