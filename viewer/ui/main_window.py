"""The window itself. It imports little, so that it is on screen while the engine and the `Workbench` are loading."""

from PySide6.QtCore import QByteArray, QEvent, Signal
from PySide6.QtGui import QCloseEvent, QResizeEvent
from PySide6.QtWidgets import QMainWindow

from viewer.ui.appearance import apply_theme, chosen_theme
from viewer.ui.first_screen import FirstScreen
from viewer.ui.precedence import undisturbed
from viewer.ui.storage.json_file import value_of
from viewer.ui.storage.store import Store
from viewer.ui.theme import Theme

_USUAL_SIZE = (1360, 860)
_SCREEN_SHARE = 0.92


class MainWindow(QMainWindow):
    closing = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.store = Store(self)
        self.theme = chosen_theme(self.store.preferences.settings.theme)
        self.first_screen: FirstScreen | None = None
        self.setWindowTitle("steplog")
        apply_theme(self, self.theme)
        self._restore_geometry()

    def set_theme(self, theme: Theme) -> None:
        self.theme = theme
        apply_theme(self, theme)

    def show_first_screen(self, path: str) -> None:
        self.first_screen = FirstScreen(path, self.store.preferences.settings.font(), self)
        self.first_screen.resize(self.size())

    def drop_first_screen(self) -> None:
        if self.first_screen:
            self.first_screen.hide()
            self.first_screen.deleteLater()
            self.first_screen = None

    def resizeEvent(self, event: QResizeEvent) -> None:
        if self.first_screen:
            self.first_screen.resize(event.size())

    def event(self, event: QEvent) -> bool:
        if event.type() != QEvent.Type.UpdateRequest:
            return super().event(event)
        with undisturbed():  # every widget that needs it is painted from here
            return super().event(event)

    def closeEvent(self, event: QCloseEvent) -> None:
        self.store.save_session(geometry=bytes(self.saveGeometry().toBase64().data()).decode())
        self.closing.emit()

    def _restore_geometry(self) -> None:
        stored = value_of(self.store.session(), "geometry", "")
        if not self.restoreGeometry(QByteArray.fromBase64(stored.encode(errors="replace"))):
            room = self.screen().availableSize() * _SCREEN_SHARE
            self.resize(min(_USUAL_SIZE[0], room.width()), min(_USUAL_SIZE[1], room.height()))
