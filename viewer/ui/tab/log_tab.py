"""One open log. This only lays out the parts and wires them together."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSplitter, QStackedWidget, QWidget

from viewer.problems import Severity
from viewer.source import BinaryFileError, Notice
from viewer.ui.background.reader import LogReader, Reading
from viewer.ui.background.worker import describe_error
from viewer.ui.icons import icon
from viewer.ui.log_view import LogView, TimestampMode
from viewer.ui.origin import Origin
from viewer.ui.panels.banner import Banner
from viewer.ui.panels.filter_panel import FilterPanel
from viewer.ui.panels.find_bar import FindBar
from viewer.ui.panels.message_page import MessagePage, Offer
from viewer.ui.panels.notice_bar import NoticeBar
from viewer.ui.panels.widgets import in_column
from viewer.ui.storage.preferences import Settings
from viewer.ui.storage.store import Store
from viewer.ui.tab.display import Display
from viewer.ui.tab.exporting import Exporting
from viewer.ui.tab.filtering import Filtering
from viewer.ui.tab.finding import Finding
from viewer.ui.tab.jumps import Jumps
from viewer.ui.tab.line_actions import LineActions
from viewer.ui.tab.side_panel import SidePanel
from viewer.ui.theme import Theme


class LogTab(QStackedWidget):
    changed = Signal()  # something that the status bar or the menus show
    told = Signal(str)
    errors_gained = Signal()
    close_requested = Signal()

    def __init__(self, origin: Origin, store: Store, theme: Theme, is_open: Callable[[Path], bool]) -> None:
        super().__init__()
        self.origin = origin
        self.fault: Exception | None = None
        self._theme = theme
        self._settings: Settings | None = None
        self._timestamp_mode = TimestampMode.WRITTEN
        self._has_asked_to_follow = False
        self._reader = LogReader(origin, self)
        self._reader.wake()

        self.view = LogView()
        self.banner = Banner(theme)
        self.notices = NoticeBar(theme)
        self.find_bar = FindBar(store.searches, theme)
        self.filter_panel = FilterPanel(store.searches, theme)
        self.failure_page = MessagePage()

        self.display = Display(self.view, store.marks(origin.identity if origin.is_stored_file else None), self)
        self.jumps = Jumps(self.view, self.display, self)
        self.finding = Finding(self.find_bar, self.view, self.display, self.jumps, self)
        self.filtering = Filtering(self.filter_panel, self.view, self.display, self.finding, self)
        self.exporting = Exporting(self.view, self.display, is_open, self)
        self.line_actions = LineActions(self.view, self.display, store.preferences, origin.path, self)
        self.side_panel = SidePanel(self.view, self.display, theme)
        self.splitter = QSplitter(Qt.Orientation.Horizontal, childrenCollapsible=False, handleWidth=1)
        self._lay_out()
        self._connect(store)
        self.restyle(store.preferences.settings, theme)

    def restyle(self, settings: Settings, theme: Theme) -> None:
        if self._settings is None or theme is not self._theme:
            for part in (self.view, self.banner, self.notices, self.find_bar, self.filter_panel, self.side_panel):
                part.set_theme(theme)
        self._settings, self._theme = settings, theme
        self.view.set_log_font(settings.font())
        self.view.set_wrap(settings.wrap)
        self._choose_timestamps()
        self.view.set_highlights(settings.highlights)
        self.side_panel.set_wanted(settings.side_panel)

    def set_following(self, is_following: bool) -> None:
        self._has_asked_to_follow = is_following
        self.view.set_following(is_following)

    def reload(self) -> None:
        self.fault = None
        self.notices.forget_dismissed()
        self._reader.read_again(self.origin)

    def read_as(self, format: str | None) -> None:
        self.origin = replace(self.origin, format=format)
        self.reload()

    def read_with(self, **options: Any) -> None:
        self.origin = self.origin.with_options(**options)
        self.reload()

    def stop(self) -> None:
        """End all its threads, which closes the log."""
        for part in (self._reader, self.display.filter, self.finding, self.exporting, self.side_panel):
            part.stop()

    def _lay_out(self) -> None:
        self.splitter.addWidget(self.side_panel)
        self.splitter.addWidget(self.view)
        self.splitter.setStretchFactor(1, 1)
        page, layout = QWidget(), in_column(self.banner, self.notices, self.splitter, self.find_bar, self.filter_panel)
        layout.setStretchFactor(self.splitter, 1)
        page.setLayout(layout)
        self.addWidget(page)
        self.addWidget(self.failure_page)
        self.setFocusProxy(self.view)

    def _connect(self, store: Store) -> None:
        view, jumps, steps = self.view, self.jumps, self.side_panel.steps
        self._reader.published.connect(self._show_reading)
        self._reader.failed.connect(self._show_fault)
        for part in (jumps, self.finding, self.filtering, self.exporting, self.line_actions):
            part.told.connect(self.told)
        for signal in (self.display.changed, view.current_line_changed, view.following_changed):
            signal.connect(self.changed)
        self.display.changed.connect(self._choose_timestamps)
        view.following_changed.connect(self._ask_for_tail)
        view.fold_toggled.connect(jumps.toggle_fold)
        view.gap_clicked.connect(self.display.reveal_gap)
        view.mark_toggled.connect(self.display.toggle_mark)
        view.jump_requested.connect(jumps.to_line)
        view.zoom_requested.connect(store.preferences.zoom_by)
        steps.step_chosen.connect(jumps.to_step)
        steps.step_toggled.connect(jumps.toggle_fold)
        steps.outline.entered.connect(view.setFocus)
        self.side_panel.problems.line_chosen.connect(jumps.to_line)
        self.side_panel.problems.outline.entered.connect(view.setFocus)
        self.notices.offset_requested.connect(jumps.to_offset)
        self.banner.cause_requested.connect(jumps.to_cause)
        self.banner.report_requested.connect(lambda: self.exporting.copy_report(self.origin.name))
        jumps.cause_changed.connect(self._show_banner)
        self.finding.used.connect(store.add_search)
        self.filter_panel.term_added.connect(store.add_search)

    def _choose_timestamps(self) -> None:
        """Left to itself: in a build, the time since its start says more, and leaves room for the message."""
        snapshot, chosen = self.display.snapshot, self._settings and self._settings.timestamps
        is_timed_build = snapshot and snapshot.is_build and snapshot.steps.is_stamped
        wants_clock = self.filter_panel.time.isChecked()  # a range of time is typed as the log wrote it
        usual = TimestampMode.ELAPSED if is_timed_build and not wants_clock else TimestampMode.WRITTEN
        mode = next((each for each in TimestampMode if each == chosen), usual)
        if mode is TimestampMode.ELAPSED and self.display.is_in_tail:  # a tail does not know when the log began
            mode = TimestampMode.WRITTEN
        if mode is not self._timestamp_mode:
            self._timestamp_mode = mode
            self.view.set_timestamp_mode(mode)

    def _ask_for_tail(self) -> None:
        self._reader.want_tail(self.view.is_following or self.display.is_in_tail)

    def _show_reading(self, reading: Reading) -> None:
        before, snapshot = self.display.reading, reading.snapshot
        self.fault = None
        self._show_page(self.view)
        self.notices.show_notices(snapshot.notices)
        self.display.show_reading(reading)
        self._show_banner()
        if before and before.is_streaming and not reading.is_streaming:
            self.told.emit("The input has ended")
        if not self.jumps.has_moved and not self._has_asked_to_follow:
            self._lead_the_way(reading)
        if (
            before
            and before.diagnosis
            and snapshot.problems.count(Severity.ERROR) > before.snapshot.problems.count(Severity.ERROR)
        ):
            self.errors_gained.emit()

    def _lead_the_way(self, reading: Reading) -> None:
        """Until the user takes over: stay with a pipe as it streams, and go to the cause once there is one.

        Not through a filter, where the jump would show a line that the user did not ask for.
        """
        if reading.is_streaming:
            self.view.set_following(True)
        elif reading.diagnosis and reading.diagnosis.causes and not self.display.is_filtered:
            self.jumps.to_cause()

    def _show_banner(self) -> None:
        if reading := self.display.reading:
            self.banner.show_diagnosis(reading.snapshot, reading.diagnosis, self.jumps.cause_number)

    def _show_fault(self, error: Exception) -> None:
        """What has been read stays on show."""
        self.fault, snapshot = error, self.display.snapshot
        if snapshot and snapshot.lines and not isinstance(error, BinaryFileError):
            self.notices.show_notices([*snapshot.notices, Notice(describe_error(error), is_error=True)])
            return
        offer: Offer = ("Try again", self.reload)
        if isinstance(error, BinaryFileError):
            offer = ("Open anyway", lambda: self.read_with(allow_binary=True))
        offers = [offer, ("Close", self.close_requested.emit)]
        self.failure_page.show_message(
            icon("warning", self._theme), "Cannot show this log", describe_error(error), offers
        )
        self._show_page(self.failure_page)
        self.changed.emit()

    def _show_page(self, focus: QWidget) -> None:
        if self.focusProxy() is not focus:
            self.setCurrentIndex(int(focus is self.failure_page))
            self.setFocusProxy(focus)
            if self.isVisible():
                focus.setFocus()
