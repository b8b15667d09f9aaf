"""The steps and the problems beside the log, kept up with it."""

import time

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter

from viewer.log import Snapshot
from viewer.problems import Severity, group_repeats
from viewer.steps import Status
from viewer.ui.background.task import Steps, TaskRunner
from viewer.ui.folding import Folds
from viewer.ui.log_view import LogView
from viewer.ui.panels.problem_panel import Groups, ProblemPanel
from viewer.ui.panels.step_panel import StepPanel
from viewer.ui.precedence import give_way
from viewer.ui.tab.display import Display
from viewer.ui.theme import Theme

_REGROUP_MILLISECONDS = 3000
_TICK_MILLISECONDS = 1000
_STEPS_SHARE = 0.6
_FEWEST_ROWS = 3


class SidePanel(QSplitter):
    """A panel with nothing to show stays out of the way."""

    def __init__(self, view: LogView, display: Display, theme: Theme) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.hide()
        self.steps = StepPanel(theme)
        self.problems = ProblemPanel(theme)
        self._view = view
        self._display = display
        self._is_wanted = True
        self._snapshot: Snapshot | None = None
        self._folds: Folds | None = None
        self._groups: Groups = {}
        self._grouped_count = 0
        self._grouper = TaskRunner(self)
        self._rest = QTimer(self, singleShot=True, interval=_REGROUP_MILLISECONDS)
        self._ticker = QTimer(self, interval=_TICK_MILLISECONDS)
        self._grew_at = time.monotonic()
        self._tracked: int | None = 0
        self._is_dragged = False
        self.addWidget(self.steps)
        self.addWidget(self.problems)
        self.splitterMoved.connect(self._keep_sizes)
        display.changed.connect(self._refresh)
        display.changed.connect(self._track)
        view.current_line_changed.connect(self._track)
        view.current_line_changed.connect(self._track_problem)
        view.top_line_changed.connect(self._track)
        self._rest.timeout.connect(self._regroup)
        self._ticker.timeout.connect(self._tick)

    def set_wanted(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self._show_what_there_is()

    def set_theme(self, theme: Theme) -> None:
        self.steps.outline.set_theme(theme)
        self.problems.outline.set_theme(theme)

    def stop(self) -> None:
        self._grouper.stop()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_height()

    def _refresh(self) -> None:
        before, snapshot, folds = self._snapshot, self._display.snapshot, self._display.folds
        if not snapshot or not folds or folds is self._folds:
            return
        self._snapshot, self._folds = snapshot, folds
        self.steps.show_steps(snapshot, folds)
        if snapshot is before:
            return
        if before and before.lines.generation != snapshot.lines.generation:
            self._groups, self._grouped_count = {}, 0
            self._grouper.cancel()
            self._rest.stop()
        if not before or before.lines.end != snapshot.lines.end:
            self._grew_at = time.monotonic()
        self.problems.show_problems(snapshot, self._groups)
        self._show_what_there_is()
        self._regroup()
        self._tick()

    def _show_what_there_is(self) -> None:
        snapshot = self._snapshot
        has_steps, has_problems = bool(snapshot and snapshot.steps), bool(snapshot and snapshot.problems.count())
        self.steps.setVisible(has_steps)
        self.problems.setVisible(has_problems)
        self.setVisible(self._is_wanted and (has_steps or has_problems))
        if has_steps and has_problems:
            self._share_height()

    def _share_height(self) -> None:
        """A list leaves to the other the room that it can never need. Folding changes nothing, so no row runs away."""
        if self._snapshot and not self._is_dragged:
            usual = round(self.height() * _STEPS_SHARE)
            needed = self.steps.outline.height_for(len(self._snapshot.steps))
            spare = self.height() - self.problems.outline.height_for(max(_FEWEST_ROWS, self._snapshot.problems.count()))
            steps = sorted((usual, needed, spare))[1]
            self.setSizes([steps, self.height() - steps])

    def _keep_sizes(self) -> None:
        self._is_dragged = True

    def _track(self) -> None:
        before, self._tracked = self._tracked, None if self._display.is_in_tail else self._view.line_in_sight
        if before != self._tracked:
            self.steps.track(self._tracked)

    def _track_problem(self) -> None:
        """Not while following, when the list would run from one new problem to the next."""
        self.problems.track(None if self._view.is_following else self._display.current_line)

    def _tick(self) -> None:
        snapshot = self._snapshot
        is_running = bool(snapshot and snapshot.progress is None and snapshot.steps.with_status(Status.RUNNING))
        seconds = int(time.monotonic() - self._grew_at) if is_running else 0
        self.steps.set_running_seconds(seconds)
        self._view.set_running_seconds(seconds)
        if not is_running:
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()

    def _regroup(self) -> None:
        """Grouping reads the text of each problem, so it waits for the scan, and rests between runs."""
        snapshot = self._snapshot
        if not snapshot or snapshot.progress is not None or self._grouper.is_busy or self._rest.isActive():
            return
        if (count := snapshot.problems.count()) != self._grouped_count:
            self._grouped_count = count
            self._grouper.run(_group(snapshot), self._take_groups)

    def _take_groups(self, groups: Groups) -> None:
        self._groups = groups
        self._rest.start()
        if self._snapshot:
            self.problems.show_problems(self._snapshot, groups)
            self._track_problem()


def _group(snapshot: Snapshot) -> Steps[Groups]:
    groups = {}
    for severity in Severity:
        yield 0.0
        groups[severity] = group_repeats(snapshot.problems, severity, give_way)
    return groups
