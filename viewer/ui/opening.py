"""Every way in which a log gets opened."""

from pathlib import Path

from PySide6.QtCore import QMimeData, QObject, Signal
from PySide6.QtGui import QGuiApplication

from viewer.engine_options import source_options
from viewer.options import Options
from viewer.source import list_members
from viewer.support.folders import resource_folder
from viewer.ui.dialogs import prompts
from viewer.ui.filter_state import FilterState
from viewer.ui.origin import Origin
from viewer.ui.storage.store import Store
from viewer.ui.tab.log_tab import LogTab
from viewer.ui.tabs import Tabs


class Opening(QObject):
    told = Signal(str)

    def __init__(self, tabs: Tabs, store: Store) -> None:
        super().__init__(tabs)
        self._tabs = tabs
        self._store = store

    def open_targets(self, options: Options) -> None:
        for target in options.targets:
            self._open(Origin.named(target.path, source_options(options), options.format), options, target.line)
        self._tabs.setCurrentIndex(0)

    def open_paths(self, paths: list[str]) -> None:
        for path in paths:
            self._open(Origin(Path(path).absolute()), Options())

    def ask(self) -> None:
        tab = self._tabs.current
        prompts.ask_open_paths(self._tabs, tab.origin.path.parent if tab and tab.origin.path else None, self.open_paths)

    def open_demo(self) -> None:
        self._tabs.open(Origin(resource_folder() / "demo" / "failed-build.log"))

    def paste(self) -> None:
        if not self.open_data(QGuiApplication.clipboard().mimeData()):
            self.told.emit("The clipboard holds no text")

    def open_data(self, data: QMimeData | None) -> bool:
        """Files that were dropped or copied, or else text. A web address is never fetched."""
        if data is None or not can_open(data):
            return False
        if paths := local_paths(data):
            self.open_paths(paths)
        else:
            self._tabs.open(Origin(pasted=data.text().encode(errors="replace")))
        return True

    def _open(self, origin: Origin, options: Options, line: int | None = None) -> None:
        members = list_members(origin.path) if origin.path and not origin.options.member else []
        if len(members) > 1:
            prompts.ask_choice(
                self._tabs.window(),
                "Open a log",
                "This archive holds several logs:",
                members,
                lambda member: self._open(origin.with_options(member=member), options, line),
            )
            return
        _set_up(self._tabs.open(origin), options, line)
        if origin.is_stored_file:
            self._store.add_recent_file(str(origin.path))


def local_paths(data: QMimeData) -> list[str]:
    return [url.toLocalFile() for url in data.urls() if url.isLocalFile()]


def can_open(data: QMimeData) -> bool:
    return bool(local_paths(data) or data.text())


def _set_up(tab: LogTab, options: Options, line: int | None) -> None:
    if options.has_filter:
        tab.filter_panel.set_state(FilterState.from_options(options))
    if line is not None:
        tab.jumps.to_line(line)
    elif options.follow:
        tab.set_following(True)
