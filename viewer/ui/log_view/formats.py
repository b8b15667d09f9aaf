"""Turn roles and terminal styles into Qt's character formats, in a theme's colours."""

from functools import cache, lru_cache

from PySide6.QtGui import QColor, QFont, QTextCharFormat

from viewer.text.ansi import Colour, Style
from viewer.text.roles import Role
from viewer.ui.log_view.contrast import readable
from viewer.ui.theme import Theme, blend

_BASIC_BACKGROUND_FADE = 0.72  # the theme's basic colours are made for text, and would glare behind it
_DIM_FADE = 0.4


class Formats:
    def __init__(self, theme: Theme) -> None:
        self._theme = theme
        self.row_backgrounds = (
            theme.background,
            theme.current_line,
            theme.step_background,
            theme.error_background,
            theme.warning_background,
            theme.success_background,
        )
        self.selected = self._behind(theme.selection)
        self.match = self._behind(theme.match)
        self.current_match = _format(theme.background if theme.is_dark else theme.text, theme.current_match)
        self.words = [self._behind(colour) for colour in theme.highlights]
        self.roles = {
            Role.DIMMED: _format(theme.dimmed),
            Role.ERROR: _format(theme.error, is_bold=True),
            Role.WARNING: _format(theme.warning, is_bold=True),
            Role.SUCCESS: _format(theme.success),
            Role.INFO: _format(theme.accent),
            Role.NUMBER: _format(theme.number),
            Role.STRING: _format(theme.string),
            Role.PATH: _format(theme.path),
            Role.LINK: _format(theme.accent),
            Role.KEYWORD: _format(theme.keyword),
            Role.ADDED: _format(theme.success),
            Role.REMOVED: _format(theme.error),
            Role.TITLE: _format(theme.text, is_bold=True),
        }
        self.roles[Role.LINK].setFontUnderline(True)
        self.of_style = lru_cache(512)(self._of_style)

    def _behind(self, background: QColor) -> QTextCharFormat:
        return _format(self._theme.text, background)

    def _of_style(self, style: Style) -> QTextCharFormat:
        result = _format(*self._colours(style), is_bold=style.bold)
        result.setFontItalic(style.italic)
        result.setFontStrikeOut(style.strike)
        result.setFontUnderline(style.underline or style.link is not None)
        return result

    def _colours(self, style: Style) -> tuple[QColor | None, QColor | None]:
        """None leaves a colour to the highlighter and to the row."""
        theme = self._theme
        text = theme.text if style.foreground is None else self._colour(style.foreground)
        behind = None if style.background is None else self._colour(style.background)
        if behind is not None and isinstance(style.background, int):
            behind = blend(behind, theme.background, _BASIC_BACKGROUND_FADE)
        if style.reverse:
            text, behind = theme.background if behind is None else behind, text
        if style.dim:
            text = blend(text, theme.background, _DIM_FADE)
        if behind is not None:
            return readable(text, [behind]), behind
        return (readable(text, self.row_backgrounds) if style.foreground is not None or style.dim else None), None

    def _colour(self, colour: Colour) -> QColor:
        return self._theme.ansi[colour] if isinstance(colour, int) else QColor(*colour)


@cache
def formats_of(theme: Theme) -> Formats:
    return Formats(theme)


def _format(text: QColor | None, background: QColor | None = None, *, is_bold: bool = False) -> QTextCharFormat:
    result = QTextCharFormat()
    if text is not None:
        result.setForeground(text)
    if background is not None:
        result.setBackground(background)
    if is_bold:
        result.setFontWeight(QFont.Weight.Bold)
    return result
