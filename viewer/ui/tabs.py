"""The open logs."""

from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QSignalBlocker, Signal
from PySide6.QtGui import QIcon, QResizeEvent
from PySide6.QtWidgets import QTabBar, QTabWidget, QToolButton, QWidget

from viewer.problems import Severity
from viewer.ui.icons import icon, severity_icon
from viewer.ui.model.open_input import OpenInput
from viewer.ui.model.origin import Origin
from viewer.ui.model.stored import value_of
from viewer.ui.model.tab_model import TabModel
from viewer.ui.panels.widgets import in_column, menu_text, plain_tooltip, tool_button
from viewer.ui.storage.store import Store
from viewer.ui.tab.log_tab import LogTab
from viewer.ui.theme import Theme

_NAME_LENGTH = 40
_WIDEST_STORED = 10_000
_SIDE_SHARE, _NARROWEST_SIDE, _WIDEST_SIDE = 0.3, 320, 460


class _Page(QWidget):
    """A tab's place. Its widgets and threads are made only when it is loaded."""

    def __init__(self, model: TabModel, begun: OpenInput | None) -> None:
        super().__init__()
        self.model = model
        self.begun = begun
        self.tab: LogTab | None = None


class Tabs(QTabWidget):
    """The open logs. Iterating gives those that are loaded."""

    loaded = Signal(object)  # the new `LogTab`
    current_tab_changed = Signal()  # another tab, or something in it that the window shows
    told = Signal(str)

    def __init__(self, store: Store, theme: Theme) -> None:
        super().__init__(documentMode=True, movable=True)
        self.setAccessibleName("Open logs")
        self._side_width = min(max(value_of(store.session(), "side_width", 0), 0), _WIDEST_STORED)  # as dragged
        self._store = store
        self._theme = theme
        self.tabBar().setDrawBase(False)
        self.tabBar().setAccessibleName("Open logs")
        self.currentChanged.connect(self._show_current)

    def __iter__(self) -> Iterator[LogTab]:
        return iter([page.tab for page in self._pages() if page.tab])

    @property
    def current(self) -> LogTab | None:
        page = self.currentWidget()
        return page.tab if isinstance(page, _Page) else None

    def origins(self) -> list[Origin]:
        return [page.model.origin for page in self._pages()]

    def open(self, origin: Origin, begun: OpenInput | None = None) -> TabModel:
        """Show a log. One that is open already is only brought to the front."""
        same = (page for page in self._pages() if page.model.origin.is_same_as(origin))
        page = next(same, None) or self._add(origin, begun)
        self.setCurrentWidget(page)
        return page.model

    def restore(self, origins: list[Origin], current: int) -> list[TabModel]:
        """Add tabs that are loaded when they are first shown."""
        with QSignalBlocker(self):
            pages = [self._add(origin) for origin in origins]
            self.setCurrentIndex(min(max(current, 0), self.count() - 1))
        self._show_current()
        return [page.model for page in pages]

    def to_json(self) -> dict[str, object]:
        """The tabs for the stored session. Pipes and pasted text cannot be read again, and are left out."""
        kept = [page for page in self._pages() if page.model.origin.is_stored]
        current = next((place for place, page in enumerate(kept) if page is self.currentWidget()), 0)
        tabs = [page.model.to_json() for page in kept]
        return {"side_width": self._side_width, "tabs": tabs, "current_tab": current}

    def turn(self, count: int) -> None:
        self.setCurrentIndex((self.currentIndex() + count) % max(1, self.count()))

    def restyle(self, theme: Theme) -> None:
        self._theme = theme
        for tab in self:
            tab.restyle(theme)
        for button in self.tabBar().findChildren(QToolButton, "bare"):
            button.setIcon(icon("close", theme))

    def holds(self, path: Path) -> bool:
        """Whether a file is one of the open logs, under any of its names."""
        return any(page.model.origin.holds(path) for page in self._pages())

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if not self._side_width:
            for tab in self:
                self._share_width(tab)

    def _pages(self) -> list[_Page]:
        return [page for page in map(self.widget, range(self.count())) if isinstance(page, _Page)]

    def _add(self, origin: Origin, begun: OpenInput | None = None) -> _Page:
        marks = self._store.marks(origin.identity if origin.is_stored else None)
        page = _Page(TabModel(origin, marks), begun)
        place = self.addTab(page, "")
        self._show_name(page)
        button = tool_button("", "Close this log")
        button.setIcon(icon("close", self._theme))
        button.setObjectName("bare")
        button.setFixedSize(18, 18)
        button.clicked.connect(lambda: self._close(page))
        self.tabBar().setTabButton(place, QTabBar.ButtonPosition.RightSide, button)
        return page

    def _show_name(self, page: _Page) -> None:
        origin, place = page.model.origin, self.indexOf(page)
        name = origin.name
        shortened = name if len(name) <= _NAME_LENGTH else f"{name[: _NAME_LENGTH // 2]}…{name[-_NAME_LENGTH // 2 :]}"
        self.setTabText(place, menu_text(shortened))
        self.setTabToolTip(
            place, plain_tooltip(*origin.merged or [str(origin.path or name)], origin.options.member or "")
        )

    def _load(self, page: _Page) -> LogTab:
        tab = page.tab = LogTab(page.model, self._store, self._theme, self.holds, page.begun)
        page.begun = None  # it is the thread's now
        page.setLayout(in_column(tab))
        page.setFocusProxy(tab)
        tab.show()
        self._share_width(tab)
        tab.splitter.splitterMoved.connect(self._remember_side_width)
        for event in (tab.model.changed, tab.model.moved):
            event.connect(lambda: self._pass_on_change(tab))
        tab.model.told.connect(self.told.emit)
        tab.origin_changed.connect(lambda: self._show_name(page))
        tab.errors_gained.connect(lambda: self._flag(page))
        tab.close_requested.connect(lambda: self._close(page))
        self.loaded.emit(tab)
        return tab

    def _close(self, page: _Page) -> None:
        if page.tab:
            page.tab.stop()
        self.removeTab(self.indexOf(page))
        page.deleteLater()

    def _share_width(self, tab: LogTab) -> None:
        width = self.window().width()
        side_width = self._side_width or min(max(round(width * _SIDE_SHARE), _NARROWEST_SIDE), _WIDEST_SIDE)
        tab.splitter.setSizes([side_width, max(side_width, width - side_width)])

    def _remember_side_width(self, width: int) -> None:
        self._side_width = width

    def _pass_on_change(self, tab: LogTab) -> None:
        if tab is self.current:
            self.current_tab_changed.emit()

    def _flag(self, page: _Page) -> None:
        if page is not self.currentWidget():
            self.setTabIcon(self.indexOf(page), severity_icon(Severity.ERROR, self._theme))

    def _show_current(self) -> None:
        if isinstance(page := self.currentWidget(), _Page):
            self.setTabIcon(self.currentIndex(), QIcon())
            (page.tab or self._load(page)).setFocus()
        self.current_tab_changed.emit()
