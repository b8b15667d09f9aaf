"""The head of a log as bare text, which covers the window for the moment that the engine takes to load."""

import codecs
import os
import time
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtGui import QFont, QPainter, QPaintEvent
from PySide6.QtWidgets import QLabel, QWidget

from viewer.support.shared_files import open_shared
from viewer.text.controls import defuse
from viewer.text.sequences import ESCAPE

_HEAD_BYTES = 16 << 10
_ROWS, _COLUMNS = 70, 240
_MARGIN = 12


class FirstScreen(QLabel):
    def __init__(self, path: str, font: QFont, parent: QWidget) -> None:
        super().__init__(parent)
        self.painted_at: float | None = None
        self.setObjectName("first_screen")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)  # so that nothing is painted beneath it
        self.setTextFormat(Qt.TextFormat.PlainText)
        self.setAlignment(Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignLeft)
        self.setMargin(_MARGIN)
        self.setFont(font)
        self.setText(_plain_head(path) or "Opening…")

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:  # Qt leaves the background of an opaque widget to it
            painter.fillRect(self.rect(), self.palette().window())
        super().paintEvent(event)
        self.painted_at = self.painted_at or time.monotonic()


def _plain_head(path: str) -> str:
    """Empty for all but a file of UTF-8 text. What is wrong with any other is for the engine to say."""
    try:
        # Merely opening a named pipe would release its writer.
        if not os.path.isfile(path):  # noqa: PTH113 (Path.is_file can raise)
            return ""
        with open_shared(Path(path)) as file:
            text = codecs.getincrementaldecoder("utf-8")().decode(ESCAPE.sub(b"", file.read(_HEAD_BYTES)))
    except (OSError, UnicodeDecodeError):
        return ""
    frames = (line.rstrip("\r").rpartition("\r")[2] for line in text.split("\n")[:_ROWS])
    return "" if "\0" in text else "\n".join(defuse(frame[:_COLUMNS].expandtabs()) for frame in frames)
