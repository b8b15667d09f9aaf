"""Choose the theme, following the system unless the user has chosen, and dress the window in it."""

from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QGuiApplication
from PySide6.QtWidgets import QApplication, QWidget

from viewer.support.folders import resource_folder
from viewer.ui.theme import Theme, load_theme


def chosen_theme(name: str) -> Theme:
    """For any name but `light` and `dark`, the system's."""
    if name not in ("light", "dark"):
        name = "dark" if QGuiApplication.styleHints().colorScheme() == Qt.ColorScheme.Dark else "light"
    return load_theme(name)


def apply_theme(window: QWidget, theme: Theme) -> None:
    colours = {name: value.name() for name, value in vars(theme).items() if isinstance(value, QColor)}
    sheet = (resource_folder() / "themes" / "window.qss").read_text(encoding="utf-8")
    QApplication.setPalette(theme.palette())
    window.setStyleSheet(Template(sheet).substitute(colours) + theme.scroll_bar_style())
