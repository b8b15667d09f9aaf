"""The log view, as the window uses it."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QFont

from viewer.query import CompiledPattern
from viewer.text.prefixes import body_start
from viewer.text.references import Reference
from viewer.ui.log_view import keyboard, targets
from viewer.ui.log_view.content import Content
from viewer.ui.log_view.cursor import Selection, Unit, word_at
from viewer.ui.log_view.metrics import Metrics
from viewer.ui.log_view.stamp_labels import TimestampMode
from viewer.ui.log_view.surface import Surface
from viewer.ui.theme import Theme


class LogView(Surface):
    """Lines count from 0, and columns are those of the visible text, whatever is hidden on screen.

    It changes nothing but its own position: folds, marks and jumps are asked for by the signals of `Surface`.
    """

    def set_content(self, content: Content) -> None:
        """Cheap enough to call many times a second. The current line keeps its place on screen."""
        self._navigator.show(content)
        self._strip.set_content(content)
        self._report()

    def set_theme(self, theme: Theme) -> None:
        self._look.styler.theme = theme
        self.setStyleSheet(theme.scroll_bar_style())
        self._strip.redraw()
        self._restyle()

    def set_log_font(self, font: QFont) -> None:
        screen, before = self._navigator.screen, self._look.metrics
        self._look.metrics = Metrics(font)
        screen.scroll_sideways_to(screen.x * self._look.metrics.char_width / before.char_width)
        self._restyle()

    def set_wrap(self, is_wrapped: bool) -> None:
        self._look.is_wrapped = is_wrapped
        self._navigator.screen.scroll_sideways_to(0)
        self._restyle()
        policy = Qt.ScrollBarPolicy.ScrollBarAlwaysOff if is_wrapped else Qt.ScrollBarPolicy.ScrollBarAlwaysOn
        self.setHorizontalScrollBarPolicy(policy)

    def set_timestamp_mode(self, mode: TimestampMode) -> None:
        self._look.timestamp_mode = mode
        self._restyle()

    def set_search(self, patterns: Iterable[CompiledPattern]) -> None:
        self._look.search.set_patterns(patterns)
        self._restyle()

    def set_highlights(self, colours: Mapping[str, int]) -> None:
        """Words, each with a number into the theme's `highlights`."""
        self._look.search.set_words(colours)
        self._restyle()

    def set_following(self, is_following: bool) -> None:
        """Stick to the end. Scrolling away stops that, and scrolling back to the end takes it up again."""
        self._navigator.set_following(is_following)
        self._report()

    def set_running_seconds(self, extra: float) -> None:
        """How long ago the last line came, which running steps add to their time."""
        self._look.running_seconds = extra
        self.viewport().update()

    def go_to(self, line: int, columns: tuple[int, int] | None = None) -> None:
        """Make a line current and show it with context. If it is not on show yet, it is once new content has it."""
        self._navigator.go_to(max(0, line), columns, has_size=self.isVisible())
        self._report()

    def move_lines(self, count: int) -> None:
        if self._navigator.screen.row_count:
            keyboard.move_to(self._navigator, self._navigator.place_after(count))
            self._report_user_move()

    def move_pages(self, count: int) -> None:
        if self._navigator.screen.row_count:
            keyboard.move_to(self._navigator, self._navigator.turn_pages(count))
            self._report_user_move()

    def scroll_columns(self, count: int) -> None:
        self._navigator.scroll_sideways_by(count * self._look.metrics.char_width)
        self._report_user_move()

    def select_all(self) -> None:
        """Leaves the current line where it is."""
        cursor, lines = self._navigator.cursor, self._navigator.screen.content.lines
        if lines:
            place = cursor.place
            cursor.begin(lines, (0, 0), Unit.LINE)
            cursor.extend(lines, (len(lines) - 1, 0))
            cursor.place = place
            self._report()

    @property
    def line_in_sight(self) -> int:
        """The current line, the one that a filter shows in its place, or the top one once that is scrolled away."""
        screen = self._navigator.screen
        placed, row = screen.placed(), screen.content.row_near(self.current_line)
        if not placed:
            return self.current_line
        if not placed[0].row <= row <= placed[-1].row:
            return self.top_line
        return screen.line_at(row) if screen.content.is_filtered else self.current_line

    @property
    def selection(self) -> Selection | None:
        """It takes in the lines that a fold or a filter hides between its ends."""
        return self._navigator.cursor.selection

    def word_at_cursor(self) -> str:
        """The word last clicked or jumped to, or else the first that the current line's tool wrote."""
        lines, (line, column) = self._navigator.screen.content.lines, self._navigator.cursor.place
        return word_at(lines, (line, column or body_start(lines.text(line)))) if line < len(lines) else ""

    def reference_at(self, point: QPoint) -> Reference | None:
        """`point` is in the viewport, as that of `customContextMenuRequested` is."""
        return targets.reference_at(self._navigator.screen, point.x(), point.y())
