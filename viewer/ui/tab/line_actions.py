"""What a line leads to outside the log: its full text, an editor or a browser. Nothing that a log names is ever run."""

import re
import shlex
import shutil
import sys
from collections.abc import Callable, Sequence
from itertools import islice
from pathlib import Path

from PySide6.QtCore import QProcess, QUrl
from PySide6.QtGui import QDesktopServices

from viewer.errors import SteplogError
from viewer.text.references import Reference, ReferenceKind, references_in
from viewer.ui.dialogs.line_details import LineDetails
from viewer.ui.dialogs.prompts import ask_editor, ask_folder, show_dialog
from viewer.ui.log_view import LogView
from viewer.ui.model.checkouts import find_below, find_file
from viewer.ui.model.problem_parts import files_named
from viewer.ui.model.stored import value_of
from viewer.ui.model.tab_model import TabModel
from viewer.ui.storage.preferences import Preferences

_SEARCHED_COLUMNS = 1000
_MOST_TRIED = 20  # of the files that a problem names
_MOST_CHECKOUTS = 10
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
        self._has_asked_for_checkout = False
        view.frames_requested.connect(self.show_in_full)
        view.reference_activated.connect(self.open)

    def show_in_full(self, line: int | None = None) -> None:
        content, line = self._model.content, self._view.current_line if line is None else line
        if content and line < len(content.lines):
            show_dialog(LineDetails(content.lines, line, self._preferences.settings.font(), self._view))

    def open(self, reference: Reference) -> None:
        self._open_one_of([reference])

    def open_first_reference(self) -> None:
        """What the current line names or, if that is not here, another file of its problem."""
        content, line = self._model.content, self._view.current_line
        if not content or not content.lines:
            return
        references = list(references_in(content.lines.text(line)[:_SEARCHED_COLUMNS]))
        if problem := content.problems.at(line) if content.problems else None:
            # An address in a problem leads to a rule's manual, where the user wants the code.
            own_files = [each for each in references if each.kind is ReferenceKind.FILE]
            references = [*own_files, *islice(files_named(content.lines, problem), _MOST_TRIED)] or references
        if references:
            self._open_one_of(references)
        else:
            self._model.told.emit("The current line names no file and no web address")

    def choose_checkout(self, then: Callable[[], None] = lambda: None) -> None:
        """Ask for the folder in which to look for the log's files. It is kept for other logs too."""

        def take(folder: Path) -> None:
            others = (each for each in self._preferences.settings.checkouts if each != str(folder))
            self._preferences.change(checkouts=[str(folder), *others][:_MOST_CHECKOUTS])
            self._model.panel_state["checkout"] = str(folder)
            self._model.told.emit(f"Files are now looked for in {folder}")
            then()

        self._has_asked_for_checkout = True
        ask_folder(self._view, "Choose your checkout of this project", take)

    def _open_one_of(self, references: Sequence[Reference]) -> None:
        first = references[0]
        if first.kind is ReferenceKind.URL:
            is_open = QDesktopServices.openUrl(QUrl(first.target))
            self._model.told.emit(f"Opening {first}" if is_open else "No browser could be started")
        elif found := self._find([each for each in references if each.kind is ReferenceKind.FILE]):
            self._edit(found)
        else:
            self._model.told.emit(f"There is no {first.target} on this machine; see Edit > Set Checkout")
            if not self._has_asked_for_checkout and "checkout" not in self._model.panel_state:
                self.choose_checkout(lambda: self._open_one_of(references))

    def _find(self, references: Sequence[Reference]) -> Reference | None:
        """The first that is on this machine, with its path here. A checkout chosen for this log rules out others."""
        own = value_of(self._model.panel_state, "checkout", "")
        checkouts = [Path(each) for each in ([own] if own else self._preferences.settings.checkouts)]
        folders = [*checkouts, *self._folders] if own else [*self._folders, *checkouts]
        for reference in references:
            if path := find_file(reference.target, folders):
                return reference._replace(target=str(path))
        below = find_below([each.target for each in references], checkouts[0]) if checkouts else {}
        return next(
            (each._replace(target=str(below[each.target])) for each in references if each.target in below), None
        )

    def _edit(self, reference: Reference) -> None:
        if not (editor := self._preferences.settings.editor).strip():
            ask_editor(self._view, "", lambda editor: self._edit_with(editor, reference))
            return
        try:
            program, *arguments = editor_command(editor, Path(reference.target), reference)
        except SteplogError as error:
            self._model.told.emit(str(error))
            return
        is_started = (found := shutil.which(program)) and QProcess.startDetached(found, arguments)[0]
        self._model.told.emit(f"Opening {reference}" if is_started else f"Cannot start the editor {program}")

    def _edit_with(self, editor: str, reference: Reference) -> None:
        if editor.strip():
            self._preferences.change(editor=editor)
            self._edit(reference)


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
