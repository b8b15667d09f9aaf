"""What a line leads to outside the log: its full text, an editor or a browser."""

import re
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from viewer.errors import SteplogError
from viewer.text.references import Reference, reference_in
from viewer.ui.dialogs.line_details import LineDetails
from viewer.ui.dialogs.prompts import ask_editor, show_dialog
from viewer.ui.log_view import LogView
from viewer.ui.storage.preferences import Preferences
from viewer.ui.tab.display import Display
from viewer.ui.tab.references import NoEditorError, open_reference

_SEARCHED_COLUMNS = 1000


class LineActions(QObject):
    told = Signal(str)

    def __init__(
        self, view: LogView, display: Display, preferences: Preferences, path: Path | None, parent: QObject
    ) -> None:
        super().__init__(parent)
        self._view = view
        self._display = display
        self._preferences = preferences
        self._folders = [Path(), *([path.parent] if path else [])]
        view.frames_requested.connect(self.show_in_full)
        view.reference_activated.connect(self.open)

    def show_in_full(self, line: int | None = None) -> None:
        content, line = self._display.content, self._view.current_line if line is None else line
        if content and line < len(content.lines):
            show_dialog(LineDetails(content.lines, line, self._preferences.settings.font(), self._view))

    def open(self, reference: Reference) -> None:
        try:
            open_reference(reference, self._preferences.settings.editor, self._folders)
        except NoEditorError:
            ask_editor(self._view, "", lambda editor: self._open_with(editor, reference))
        except SteplogError as error:
            self.told.emit(str(error))
        else:
            self.told.emit(f"Opening {reference}")

    def open_first_reference(self) -> None:
        content = self._display.content
        text = content.lines.text(self._view.current_line) if content and content.lines else ""
        text = text[:_SEARCHED_COLUMNS]
        starts = (word.start() for word in re.finditer(r"\w+", text))
        if reference := next(filter(None, (reference_in(text, column) for column in starts)), None):
            self.open(reference)
        else:
            self.told.emit("The current line names no file and no web address")

    def _open_with(self, editor: str, reference: Reference) -> None:
        if editor.strip():
            self._preferences.change(editor=editor)
            self.open(reference)
