"""All that is in the window. This only wires the parts together."""

from functools import partial

from PySide6.QtCore import QEvent, QObject, Qt
from PySide6.QtGui import QDropEvent, QGuiApplication
from PySide6.QtWidgets import QLineEdit, QStackedWidget, QWidget

from viewer.options import Options
from viewer.source import Notice
from viewer.ui import session
from viewer.ui.actions.command import Workspace
from viewer.ui.actions.menus import Menus
from viewer.ui.appearance import chosen_theme
from viewer.ui.background.worker import describe_error
from viewer.ui.icons import application_icon, icon
from viewer.ui.main_window import MainWindow
from viewer.ui.opening import Opening, can_open, local_paths
from viewer.ui.panels.message_page import MessagePage
from viewer.ui.panels.notice_bar import NoticeBar
from viewer.ui.panels.status_bar import Standing, StatusBar
from viewer.ui.panels.widgets import in_column
from viewer.ui.tab.log_tab import LogTab
from viewer.ui.tabs import Tabs

_WELCOME = "Open any log, and see why it failed.\nDrop a file here, paste a log, or pipe one in."
_RECENT_ON_WELCOME = 6


class Workbench(QObject):
    def __init__(self, window: MainWindow) -> None:
        super().__init__(window)
        self.window = window
        self.store = window.store
        self.tabs = Tabs(self.store, window.theme)
        self.opening = Opening(self.tabs, self.store)
        self.menus = Menus(window.menuBar(), Workspace(window, self.tabs, self.store, self.opening))
        actions, submenus = self.menus.actions, self.menus.submenus
        self.status = StatusBar(submenus["format"], submenus["encoding"], actions["as_stored"], actions["follow"])
        self.welcome = MessagePage()
        self.notices = NoticeBar(window.theme)
        self._pages = QStackedWidget()
        self._lay_out()
        self._connect()
        self.tabs.side_width = session.stored_side_width(self.store)
        self._show_notices()

    def open_at_start(self, options: Options) -> None:
        """What the command line names, or else the logs of last time."""
        if options.targets:
            self.opening.open_targets(options)
        else:
            session.restore_tabs(self.store, self.tabs)
        self._show_current()

    def show_fault(self, error: BaseException) -> None:
        self.window.drop_first_screen()
        self.store.notify(describe_error(error))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        """Take what is dropped on the window. Text that is dropped on a field is the field's."""
        if not isinstance(event, QDropEvent) or (watched is not self.window and not local_paths(event.mimeData())):
            return False
        event.setDropAction(Qt.DropAction.CopyAction)  # or a file manager might take the log for moved
        is_dropped = event.type() == QEvent.Type.Drop
        event.setAccepted(self.opening.open_data(event.mimeData()) if is_dropped else can_open(event.mimeData()))
        return True

    def _watch_fields(self, tab: LogTab) -> None:
        """A field would take a dropped file's address for text, and report the file as moved."""
        for field in tab.findChildren(QLineEdit):
            field.installEventFilter(self)

    def _close(self) -> None:
        session.save_session(self.store, self.tabs)
        for tab in self.tabs:
            tab.stop()

    def _lay_out(self) -> None:
        self._pages.addWidget(self.tabs)
        self._pages.addWidget(self.welcome)
        centre = QWidget()
        centre.setLayout(in_column(self.notices, self._pages))
        self.window.setCentralWidget(centre)
        self.window.setStatusBar(self.status)
        self.window.setWindowIcon(application_icon())
        if self.window.first_screen:
            self.window.first_screen.raise_()
        self.menus.actions["follow"].setIcon(icon("follow", self.window.theme))
        self.menus.actions["follow"].setIconVisibleInMenu(False)

    def _connect(self) -> None:
        self.window.setAcceptDrops(True)
        self.window.installEventFilter(self)
        self.window.closing.connect(self._close)
        self.tabs.opened.connect(self._watch_fields)
        self.tabs.current_tab_changed.connect(self._show_current)
        self.tabs.currentChanged.connect(self.status.clearMessage)
        self.tabs.told.connect(self.status.tell)
        self.opening.told.connect(self.status.tell)
        self.store.notices_changed.connect(self._show_notices)
        self.store.preferences.changed.connect(self._restyle)
        QGuiApplication.styleHints().colorSchemeChanged.connect(self._restyle)

    def _show_current(self) -> None:
        tab = self.tabs.current
        reading = tab.display.reading if tab else None
        # Qt takes [*] in a title for its sign of unsaved changes, unless it is doubled.
        self.window.setWindowTitle(f"{tab.origin.name.replace('[*]', '[*][*]')} - steplog" if tab else "steplog")
        self.status.show_standing(
            Standing(reading.snapshot, tab.display.current_line, reading.is_streaming) if tab and reading else None
        )
        self.menus.refresh()
        if tab is None or tab.fault or reading:
            self.window.drop_first_screen()
        if tab is None:
            self._show_welcome()
        elif self._pages.currentWidget() is not self.tabs:
            self._pages.setCurrentWidget(self.tabs)
            tab.setFocus()

    def _show_welcome(self) -> None:
        buttons = [("Open a log…", self.opening.ask), ("Try the demo log", self.opening.open_demo)]
        recent = self.store.recent_files()[:_RECENT_ON_WELCOME]
        links = [(path, partial(self.opening.open_paths, [path])) for path in recent]
        self.welcome.show_message(application_icon(), "steplog", _WELCOME, buttons, links)
        self._pages.setCurrentWidget(self.welcome)
        self.welcome.setFocus()

    def _show_notices(self) -> None:
        self.notices.show_notices([Notice(text) for text in self.store.notices])

    def _restyle(self) -> None:
        if (theme := chosen_theme(self.store.preferences.settings.theme)) is not self.window.theme:
            self.window.set_theme(theme)
            self.notices.set_theme(theme)
            self.menus.actions["follow"].setIcon(icon("follow", theme))
        self.tabs.restyle(theme)
        self.menus.refresh()
