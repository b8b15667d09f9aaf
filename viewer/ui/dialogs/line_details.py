"""One line in full: wrapped, its JSON pretty-printed, and with the frames that carriage returns drew over."""

import json
import re

from PySide6.QtGui import QFont, QTextOption
from PySide6.QtWidgets import QDialog, QDialogButtonBox, QPlainTextEdit, QWidget

from viewer.index import Lines
from viewer.text.controls import defuse
from viewer.text.visible import hidden_frames
from viewer.ui.panels.widgets import in_column

MOST_CHARACTERS = 1_000_000
_PARAGRAPH_CHARACTERS = 10_000  # Qt lays out a paragraph all at once
_JSON_START = re.compile(r'\{\s*"|\[\s*[{"\[]')


class LineDetails(QDialog):
    def __init__(self, lines: Lines, line: int, font: QFont, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("Line in full")
        self.text = QPlainTextEdit(readOnly=True)
        self.text.setAccessibleName("The line in full")
        self.text.setFont(font)
        self.text.setWordWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
        self.text.setPlainText(_for_screen(describe_line(lines, line)))
        buttons = QDialogButtonBox(QDialogButtonBox.StandardButton.Close)
        buttons.rejected.connect(self.reject)
        self.setLayout(in_column(self.text, buttons, margins=(8, 8), spacing=8))
        self.resize(parent.window().size() * 0.7)


def describe_line(lines: Lines, line: int) -> str:
    text = _pretty("".join(lines.pieces(line, 0, MOST_CHARACTERS)))
    if (rest := lines.width(line) - MOST_CHARACTERS) > 0:
        text += f"\n\n({rest:,} more characters: turn on wrapping to read them in the log)"
    if frames := hidden_frames(lines.raw(line)):
        text = "\n".join([*frames, text])
    return text


def _pretty(text: str) -> str:
    if not (start := _JSON_START.search(text)):
        return text
    try:
        value, end = json.JSONDecoder().raw_decode(text, start.start())
        pretty = json.dumps(value, indent=2, ensure_ascii=False)
    except (ValueError, RecursionError):
        return text
    return "\n".join(part for part in (text[: start.start()], pretty, text[end:]) if part.strip())


def _for_screen(text: str) -> str:
    return "\n".join(
        defuse(line[start : start + _PARAGRAPH_CHARACTERS])
        for line in text.split("\n")
        for start in range(0, len(line) or 1, _PARAGRAPH_CHARACTERS)
    )
