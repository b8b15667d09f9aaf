"""The font of a log, until the user chooses one."""

from PySide6.QtGui import QFont, QFontDatabase

_SMALLEST_DEFAULT_POINTS = 10


def default_log_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSize(max(font.pointSize(), _SMALLEST_DEFAULT_POINTS))
    return font
