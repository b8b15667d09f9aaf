"""The open logs."""

import os
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QTabBar, QTabWidget

from viewer.problems import Severity
from viewer.ui.icons import icon, severity_icon
from viewer.ui.origin import Origin
from viewer.ui.panels.widgets import menu_text, plain_tooltip, tool_button
from viewer.ui.storage.store import Store
from viewer.ui.tab.log_tab import LogTab
from viewer.ui.theme import Theme

_NAME_LENGTH = 40
_SIDE_SHARE, _NARROWEST_SIDE, _WIDEST_SIDE = 0.3, 320, 460


class Tabs(QTabWidget):
    opened = Signal(object)  # the new tab
    current_tab_changed = Signal()  # another tab, or something in it that the window shows
    told = Signal(str)

    def __init__(self, store: Store, theme: Theme) -> None:
        super().__init__(documentMode=True, movable=True)
        self.setAccessibleName("Open logs")
        self.side_width = 0  # as the user last dragged it
        self._store = store
        self._theme = theme
        self.tabBar().setDrawBase(False)
        self.tabBar().setAccessibleName("Open logs")
        self.currentChanged.connect(self._show_current)

    def __iter__(self) -> Iterator[LogTab]:
        return iter([tab for tab in map(self.widget, range(self.count())) if isinstance(tab, LogTab)])

    @property
    def current(self) -> LogTab | None:
        tab = self.currentWidget()
        return tab if isinstance(tab, LogTab) else None

    def open(self, origin: Origin) -> LogTab:
        """A log that is open already is only brought to the front."""
        tab = next((tab for tab in self if origin.identity and tab.origin.identity == origin.identity), None)
        tab = tab or self._add(origin)
        self.setCurrentWidget(tab)
        return tab

    def close_tab(self, tab: LogTab) -> None:
        tab.stop()
        self.removeTab(self.indexOf(tab))
        tab.deleteLater()

    def turn(self, count: int) -> None:
        self.setCurrentIndex((self.currentIndex() + count) % max(1, self.count()))

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        for tab in self:
            tab.restyle(self._store.preferences.settings, theme)
            self._give_close_button(tab)

    def holds(self, path: Path) -> bool:
        """Whether a file is one of the open logs, under any of its names."""
        files = [0 if tab.origin.is_standard_input else tab.origin.path for tab in self]
        return any(file is not None and _is_same_file(file, path) for file in files)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self.side_width:
            for tab in self:
                self._share_width(tab)

    def _add(self, origin: Origin) -> LogTab:
        tab, name = LogTab(origin, self._store, self._theme, self.holds), origin.name
        shortened = name if len(name) <= _NAME_LENGTH else f"{name[: _NAME_LENGTH // 2]}…{name[-_NAME_LENGTH // 2 :]}"
        place = self.addTab(tab, menu_text(shortened))
        self.setTabToolTip(place, plain_tooltip(str(origin.path or name), origin.options.member or ""))
        self._give_close_button(tab)
        self._share_width(tab)
        tab.splitter.splitterMoved.connect(self._remember_side_width)
        tab.changed.connect(lambda: self._pass_on_change(tab))
        tab.told.connect(self.told)
        tab.errors_gained.connect(lambda: self._flag(tab))
        tab.close_requested.connect(lambda: self.close_tab(tab))
        self.opened.emit(tab)
        return tab

    def _share_width(self, tab: LogTab) -> None:
        width = self.window().width()
        side_width = self.side_width or min(max(round(width * _SIDE_SHARE), _NARROWEST_SIDE), _WIDEST_SIDE)
        tab.splitter.setSizes([side_width, max(side_width, width - side_width)])

    def _give_close_button(self, tab: LogTab) -> None:
        place, side = self.indexOf(tab), QTabBar.ButtonPosition.RightSide
        if old := self.tabBar().tabButton(place, side):
            old.deleteLater()
        button = tool_button("", "Close this log")
        button.setIcon(icon("close", self._theme))
        button.setObjectName("bare")
        button.setFixedSize(18, 18)
        button.clicked.connect(tab.close_requested)
        self.tabBar().setTabButton(place, side, button)

    def _remember_side_width(self, width: int) -> None:
        self.side_width = width

    def _pass_on_change(self, tab: LogTab) -> None:
        if tab is self.current:
            self.current_tab_changed.emit()

    def _flag(self, tab: LogTab) -> None:
        if tab is not self.current:
            self.setTabIcon(self.indexOf(tab), severity_icon(Severity.ERROR, self._theme))

    def _show_current(self) -> None:
        if tab := self.current:
            self.setTabIcon(self.currentIndex(), QIcon())
            tab.setFocus()
        self.current_tab_changed.emit()


def _is_same_file(file: Path | int, other: Path) -> bool:
    try:
        return os.path.samestat(os.stat(file), other.stat())  # noqa: PTH116 (may be a descriptor)
    except OSError:
        return False
