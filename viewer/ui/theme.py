"""The window's colours, read from `resources/themes/`, and the usual font of a log."""

from dataclasses import dataclass
from functools import cache
from string import Template

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QFont, QFontDatabase, QGuiApplication, QPalette
from PySide6.QtWidgets import QApplication, QWidget

from viewer.support.datafile import load_shipped
from viewer.support.folders import resource_folder

_COLOURS = (
    "background text dimmed accent error warning success error_background warning_background success_background "
    "chart_warning mark match current_match current_line selection step_background window button border"
)
_SYNTAX = "number string path keyword"
_SMALLEST_DEFAULT_POINTS = 10


@dataclass(frozen=True, eq=False, repr=False)
class Theme:
    """There is one instance for each name, so a theme is hashed and compared by identity."""

    name: str
    is_dark: bool
    background: QColor
    text: QColor
    dimmed: QColor
    accent: QColor
    error: QColor
    warning: QColor
    success: QColor
    error_background: QColor
    warning_background: QColor
    success_background: QColor
    chart_warning: QColor  # far from `error` in lightness, for those who cannot tell the two by hue
    mark: QColor
    match: QColor  # behind a match
    current_match: QColor
    current_line: QColor
    selection: QColor
    step_background: QColor
    window: QColor
    button: QColor
    border: QColor
    number: QColor
    string: QColor
    path: QColor
    keyword: QColor
    highlights: tuple[QColor, ...]  # behind the words that the user chooses
    ansi: tuple[QColor, ...]  # the 16 basic colours

    def palette(self) -> QPalette:
        """A whole palette for the Fusion style."""
        role = QPalette.ColorRole
        palette = QPalette(self.button, self.window)
        for colour, roles in (
            (self.text, (role.WindowText, role.Text, role.ButtonText, role.ToolTipText, role.HighlightedText)),
            (self.background, (role.Base,)),
            (self.step_background, (role.AlternateBase,)),
            (self.button, (role.ToolTipBase,)),
            (self.dimmed, (role.PlaceholderText,)),
            (self.selection, (role.Highlight,)),
            (self.accent, (role.Link, role.LinkVisited, role.Accent)),
            (self.error, (role.BrightText,)),
            (self.border, (role.Mid, role.Midlight)),
        ):
            for each in roles:
                palette.setColor(each, colour)
        for each in (role.WindowText, role.Text, role.ButtonText):
            palette.setColor(QPalette.ColorGroup.Disabled, each, blend(self.dimmed, self.window, 0.35))
        return palette

    def scroll_bar_style(self) -> str:
        """A style sheet for flat scroll bars without arrows."""
        return f"""
            QScrollBar {{ background: {self.background.name()}; border: none; }}
            QScrollBar:vertical {{ width: 13px; }}
            QScrollBar:horizontal {{ height: 13px; }}
            QScrollBar::handle {{
                background: {blend(self.dimmed, self.background, 0.5).name()}; border-radius: 3px; margin: 3px;
            }}
            QScrollBar::handle:vertical {{ min-height: 32px; }}
            QScrollBar::handle:horizontal {{ min-width: 32px; }}
            QScrollBar::handle:hover, QScrollBar::handle:pressed {{ background: {self.dimmed.name()}; }}
            QScrollBar::handle:disabled, QScrollBar::add-page, QScrollBar::sub-page {{ background: none; }}
            QScrollBar::add-line, QScrollBar::sub-line {{ width: 0; height: 0; }}
            QAbstractScrollArea::corner {{ background: {self.background.name()}; border: none; }}
        """


@cache
def load_theme(name: str) -> Theme:
    """`light` or `dark`."""
    [table] = load_shipped([resource_folder() / "themes" / f"{name}.toml"])
    colours = {
        key: QColor(table.table(section).require(key, str))
        for section, keys in (("colours", _COLOURS), ("syntax", _SYNTAX))
        for key in keys.split()
    }
    return Theme(
        name=name,
        is_dark=table.require("dark", bool),
        highlights=tuple(map(QColor, table.strings("highlights"))),
        ansi=tuple(map(QColor, table.strings("ansi"))),
        **colours,
    )


def blend(colour: QColor, other: QColor, share: float) -> QColor:
    """`colour`, moved towards `other` by a share between 0 and 1."""
    return QColor(
        round(colour.red() + (other.red() - colour.red()) * share),
        round(colour.green() + (other.green() - colour.green()) * share),
        round(colour.blue() + (other.blue() - colour.blue()) * share),
    )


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


def default_log_font() -> QFont:
    font = QFontDatabase.systemFont(QFontDatabase.SystemFont.FixedFont)
    font.setStyleHint(QFont.StyleHint.Monospace)
    font.setPointSize(max(font.pointSize(), _SMALLEST_DEFAULT_POINTS))
    return font
