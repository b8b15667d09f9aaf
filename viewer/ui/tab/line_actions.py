"""What a line leads to outside the log: its full text, an editor or a browser. Nothing that a log names is ever run."""

import os
import re
import shlex
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices

from viewer.errors import SteplogError
from viewer.text.references import Reference, ReferenceKind, reference_in
from viewer.ui.dialogs.line_details import LineDetails
from viewer.ui.dialogs.prompts import ask_editor, show_dialog
from viewer.ui.log_view import LogView
from viewer.ui.model.tab_model import TabModel
from viewer.ui.storage.preferences import Preferences

_SEARCHED_COLUMNS = 1000
_PLACEHOLDER = re.compile(r"\{(file|line|column)\}")
# Windows hands a .cmd launcher's arguments to its shell, whatever the caller asks for.
_SPECIAL_TO_CMD = re.compile(r'[&|<>^%"!]')


class LineActions:
    """The commands that take a line out of the view."""

    def __init__(self, model: TabModel, view: LogView, preferences: Preferences) -> None:
        self._view = view
        self._model = model
        self._preferences = preferences
        self._folders = [Path(), *([model.origin.path.parent] if model.origin.path else [])]
        view.frames_requested.connect(self.show_in_full)
        view.reference_activated.connect(self.open)

    def show_in_full(self, line: int | None = None) -> None:
        content, line = self._model.content, self._view.current_line if line is None else line
        if content and line < len(content.lines):
            show_dialog(LineDetails(content.lines, line, self._preferences.settings.font(), self._view))

    def open(self, reference: Reference) -> None:
        try:
            open_reference(reference, self._preferences.settings.editor, self._folders)
        except NoEditorError:
            ask_editor(self._view, "", lambda editor: self._open_with(editor, reference))
        except SteplogError as error:
            self._model.told.emit(str(error))
        else:
            self._model.told.emit(f"Opening {reference}")

    def open_first_reference(self) -> None:
        content = self._model.content
        text = content.lines.text(self._view.current_line) if content and content.lines else ""
        text = text[:_SEARCHED_COLUMNS]
        starts = (word.start() for word in re.finditer(r"\w+", text))
        if reference := next(filter(None, (reference_in(text, column) for column in starts)), None):
            self.open(reference)
        else:
            self._model.told.emit("The current line names no file and no web address")

    def _open_with(self, editor: str, reference: Reference) -> None:
        if editor.strip():
            self._preferences.change(editor=editor)
            self.open(reference)


class NoEditorError(SteplogError):
    """The file is there, but the user has not said what opens it."""


def open_reference(reference: Reference, editor: str, folders: Sequence[Path]) -> None:
    """Raises `SteplogError`."""
    if reference.kind is ReferenceKind.URL:
        if not QDesktopServices.openUrl(QUrl(reference.target)):
            raise SteplogError("No browser could be started")
        return
    path = find_file(reference.target, folders)
    if path is None:
        raise SteplogError(f"There is no {reference.target} on this machine")
    if not editor.strip():
        raise NoEditorError("No editor is set")
    program, *arguments = editor_command(editor, path, reference)
    if not shutil.which(program) or not QProcess.startDetached(shutil.which(program) or "", arguments)[0]:
        raise SteplogError(f"Cannot start the editor {program}")


def find_file(target: str, folders: Sequence[Path]) -> Path | None:
    """A build ran elsewhere, so ever shorter endings of its path are tried under each folder."""
    parts = [part for part in re.split(r"[\\/]+", target) if part and not part.endswith(":")]
    candidates = [Path(target)] if Path(target).is_absolute() else []
    candidates += [folder.joinpath(*parts[start:]) for start in range(len(parts)) for folder in folders]
    return next((path.absolute() for path in candidates if os.path.isfile(path)), None)  # noqa: PTH113 (never raises)


def editor_command(editor: str, path: Path, reference: Reference) -> list[str]:
    """The path is absolute, so it cannot pass for an option, and it never becomes the program."""
    try:
        words = [word.strip('"') for word in shlex.split(editor, posix=sys.platform != "win32")]
    except ValueError as error:
        raise SteplogError(f"The editor command cannot be read: {error}") from error
    if not words or _PLACEHOLDER.search(words[0]):
        raise SteplogError("The editor command must start with a program; see Edit > Set Editor")
    if sys.platform == "win32" and _SPECIAL_TO_CMD.search(str(path)):
        raise SteplogError(f"{path} has characters that are not safe to pass to an editor")
    values = {"file": str(path), "line": str(reference.line or 1), "column": str(reference.column or 1)}
    if not any("{file}" in word for word in words):
        words.append("{file}")
    return [words[0], *(_PLACEHOLDER.sub(lambda match: values[match[1]], word) for word in words[1:])]
