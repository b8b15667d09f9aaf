"""Colour the text on screen, in layers: the highlighter, the log's own colours, chosen words, then matches."""

from bisect import bisect_left
from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtGui import QColor, QTextCharFormat

from viewer.text.roles import Highlight, Role
from viewer.ui.log_view.formats import formats_of
from viewer.ui.log_view.rewording import Wording
from viewer.ui.log_view.search_spans import SearchSpans
from viewer.ui.log_view.shown_text import ShownText
from viewer.ui.theme import Theme

Layer = tuple[int, int, QTextCharFormat]  # from one index of the shown text up to another


class Styling(NamedTuple):
    layers: list[Layer]  # a later one covers an earlier one
    matches: list[tuple[int, int]]  # columns
    tint: QColor | None  # behind the whole row


class Styler:
    def __init__(self, theme: Theme, search: SearchSpans) -> None:
        self.theme = theme
        self._search = search
        self._highlight: Callable[..., tuple[Highlight, ...]] | None = None

    @property
    def has_highlighter(self) -> bool:
        return self._highlight is not None

    def load_highlighter(self) -> None:
        """Pygments takes a while to import, so the first screen is painted without it."""
        from viewer.text.highlight import highlight

        self._highlight = highlight

    def style(self, wording: Wording, shown: ShownText, text: str, column: int, is_diff: bool) -> Styling:
        """`text` starts at `column`, and holds what is shown with some more on both sides, for context."""
        formats = formats_of(self.theme)
        found = self._highlight(text, is_diff=is_diff, is_line_start=not column) if self._highlight else ()
        matches = [(column + start, column + end) for start, end in self._search.matches(text)]
        runs = wording.source.runs
        first_run = bisect_left(runs, shown.start, key=lambda run: run.end) if shown.start else 0
        spans = [
            *((column + start, column + end, formats.roles[role]) for start, end, role in found),
            *((start, end, formats.of_style(style)) for start, end, style in runs[first_run:] if start < shown.stop),
            *((start, end, formats.roles[role]) for start, end, role in wording.accents),
            *(
                (column + start, column + end, formats.words[colour % len(formats.words)])
                for start, end, colour in self._search.words(text)
            ),
            *((start, end, formats.match) for start, end in matches),
        ]
        layers = [(shown.index_of(start), shown.index_of(end), format) for start, end, format in spans]
        layers += [(start, end, formats.roles[role]) for start, end, role in shown.stand_ins()]
        tint = self._tint(found) if is_diff else None
        return Styling([layer for layer in layers if layer[0] < layer[1]], matches, tint)

    def _tint(self, found: tuple[Highlight, ...]) -> QColor | None:
        tints = {Role.ADDED: self.theme.success_background, Role.REMOVED: self.theme.error_background}
        return tints.get(found[-1].role) if found else None
