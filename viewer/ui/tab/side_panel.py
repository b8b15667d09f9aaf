"""The steps and the problems beside the log, kept up with it."""

import time
from functools import partial

from PySide6.QtCore import Qt, QTimer, Signal
from PySide6.QtGui import QResizeEvent
from PySide6.QtWidgets import QSplitter, QTabWidget, QWidget

from viewer.document import Document
from viewer.problems import Severity, group_repeats
from viewer.steps import Status
from viewer.ui.background.task import Job, TaskRunner
from viewer.ui.log_view import LogView
from viewer.ui.model import jumps
from viewer.ui.model.folding import Folds
from viewer.ui.model.tab_model import TabModel
from viewer.ui.panels.panel import Panel
from viewer.ui.panels.problem_panel import Groups, ProblemPanel
from viewer.ui.panels.step_panel import StepPanel
from viewer.ui.theme import Theme

_REGROUP_MILLISECONDS = 3000
_TICK_MILLISECONDS = 1000
_STEPS_SHARE = 0.6
_FEWEST_ROWS = 3


class PanelTabs(QTabWidget):
    """One half of the side panel. It has a tab for each panel with a title, and no bar while there is only one."""

    changed = Signal()

    def __init__(self, name: str) -> None:
        super().__init__(documentMode=True, tabBarAutoHide=True)
        self._ranks: dict[QWidget | None, int] = {}
        self.tabBar().setDrawBase(False)
        self.tabBar().setAccessibleName(name)
        self.currentChanged.connect(self.changed)

    def add_panel(self, panel: Panel, rank: int) -> None:
        """Its tab comes and goes with its title, in order of `rank`."""
        self._ranks[panel] = rank
        panel.setParent(self)
        panel.title_changed.connect(lambda: self.set_tab(panel, panel.title))
        self.set_tab(panel, panel.title)

    def set_tab(self, panel: QWidget, title: str) -> None:
        """An empty title takes the tab away."""
        place, rank = self.indexOf(panel), self._ranks.setdefault(panel, -1)
        if not title:
            self.removeTab(place)
        elif place < 0:
            self.insertTab(sum(self._ranks[self.widget(each)] < rank for each in range(self.count())), panel, title)
        else:
            self.setTabText(place, title)
        self.changed.emit()


class SidePanel(QSplitter):
    """Outlines such as the steps above, and lists such as the problems below. An empty half stays away."""

    def __init__(self, model: TabModel, view: LogView, theme: Theme) -> None:
        super().__init__(Qt.Orientation.Vertical, childrenCollapsible=False, handleWidth=1)
        self.hide()
        self.steps = StepPanel(theme)
        self.problems = ProblemPanel(theme)
        self.outlines = PanelTabs("Outlines")
        self.lists = PanelTabs("Lists")
        self._view = view
        self._model = model
        self._is_wanted = True
        self._document: Document | None = None
        self._folds: Folds | None = None
        self._groups: Groups = {}
        self._grouped_count = 0
        self._grouper = TaskRunner(self)
        self._rest = QTimer(self, singleShot=True, interval=_REGROUP_MILLISECONDS)
        self._ticker = QTimer(self, interval=_TICK_MILLISECONDS)
        self._grew_at = time.monotonic()
        self._tracked: int | None = 0
        self._is_dragged = False
        self.steps.setParent(self.outlines)
        self.problems.setParent(self.lists)
        for half in (self.outlines, self.lists):
            self.addWidget(half)
            half.changed.connect(self._show_what_there_is)
        self.steps.step_chosen.connect(partial(jumps.to_step, model))
        self.steps.step_toggled.connect(partial(jumps.toggle_fold, model))
        self.problems.line_chosen.connect(model.go_to)
        for panel in (self.steps, self.problems):
            panel.items.entered.connect(view.setFocus)
        self.splitterMoved.connect(self._keep_sizes)
        model.changed.connect(self._refresh)
        model.changed.connect(self._track)
        model.moved.connect(self._track)
        model.moved.connect(self._track_problem)
        view.top_line_changed.connect(self._track)
        self._rest.timeout.connect(self._regroup)
        self._ticker.timeout.connect(self._tick)

    def set_wanted(self, is_wanted: bool) -> None:
        self._is_wanted = is_wanted
        self._show_what_there_is()

    def bring_up(self, panel: QWidget) -> None:
        for half in (self.outlines, self.lists):
            if half.indexOf(panel) >= 0:
                half.setCurrentWidget(panel)

    def set_theme(self, theme: Theme) -> None:
        self.steps.items.set_theme(theme)
        self.problems.items.set_theme(theme)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._share_height()

    def _refresh(self) -> None:
        before, document, folds = self._document, self._model.document, self._model.folds
        if not document or not folds or folds is self._folds:
            return
        self._document, self._folds = document, folds
        self.steps.show_steps(document, folds)
        if document is before:
            return
        if before and before.lines.generation != document.lines.generation:
            self._groups, self._grouped_count = {}, 0
            self._grouper.cancel()
            self._rest.stop()
        if not before or before.lines.end != document.lines.end:
            self._grew_at = time.monotonic()
        self.problems.show_problems(document, self._groups)
        self.outlines.set_tab(self.steps, "Steps" if document.steps else "")
        self.lists.set_tab(self.problems, "Problems" if document.problems.count() else "")
        self._regroup()
        self._tick()

    def _show_what_there_is(self) -> None:
        for half in (self.outlines, self.lists):
            half.setVisible(half.count() > 0)
        self.setVisible(self._is_wanted and bool(self.outlines.count() or self.lists.count()))
        self._share_height()

    def _share_height(self) -> None:
        """A half leaves to the other the room that it can never need. Folding changes nothing, so no row runs away."""
        if self.outlines.count() and self.lists.count() and not self._is_dragged:
            usual, spare = round(self.height() * _STEPS_SHARE), self.height() - self._needed_height(self.lists)
            upper = sorted((usual, self._needed_height(self.outlines), spare))[1]
            self.setSizes([upper, self.height() - upper])

    def _needed_height(self, half: PanelTabs) -> int:
        panel, document, needed = half.currentWidget(), self._document, None
        if isinstance(panel, Panel):
            needed = panel.needed_height()
        elif document and panel is self.steps:
            needed = self.steps.items.height_for(len(document.steps))
        elif document:
            needed = self.problems.items.height_for(max(_FEWEST_ROWS, document.problems.count()))
        return self.height() if needed is None else needed + half.tabBar().sizeHint().height() * (half.count() > 1)

    def _keep_sizes(self) -> None:
        self._is_dragged = True

    def _track(self) -> None:
        before, self._tracked = self._tracked, None if self._model.is_in_tail else self._view.line_in_sight
        if before != self._tracked:
            self.steps.track(self._tracked)

    def _track_problem(self) -> None:
        """Not while following, when the list would run from one new problem to the next."""
        self.problems.track(None if self._view.is_following else self._model.current_line)

    def _tick(self) -> None:
        document = self._document
        is_running = bool(document and document.progress is None and document.steps.with_status(Status.RUNNING))
        seconds = int(time.monotonic() - self._grew_at) if is_running else 0
        self.steps.set_running_seconds(seconds)
        self._view.set_running_seconds(seconds)
        if not is_running:
            self._ticker.stop()
        elif not self._ticker.isActive():
            self._ticker.start()

    def _regroup(self) -> None:
        """Grouping reads the text of each problem, so it waits for the scan, and rests between runs."""
        document = self._document
        if not document or document.progress is not None or self._grouper.is_busy or self._rest.isActive():
            return
        if (count := document.problems.count()) != self._grouped_count:
            self._grouped_count = count
            self._grouper.run(_group(document), self._take_groups)

    def _take_groups(self, groups: Groups) -> None:
        self._groups = groups
        self._rest.start()
        if self._document:
            self.problems.show_problems(self._document, groups)
            self._track_problem()


def _group(document: Document) -> Job[Groups]:
    groups = {}
    for severity in Severity:
        yield 0.0
        groups[severity] = group_repeats(document.problems, severity)
    return groups
