"""Paint one frame: the rows' backgrounds and text, then the gutter, the steps' summaries and the path bar."""

from functools import cache

from PySide6.QtGui import QColor, QPainter

from viewer.problems import Severity
from viewer.ui.log_view.annotations import LineProblem
from viewer.ui.log_view.cursor import Cursor, Selection
from viewer.ui.log_view.gutter import paint_gutter
from viewer.ui.log_view.overlays import (
    Canvas,
    paint_far_match,
    paint_path_bar,
    paint_repeats,
    paint_summary,
    repeats_label,
)
from viewer.ui.log_view.screen import Placed, Screen
from viewer.ui.log_view.styling import Layer, formats_of
from viewer.ui.theme import Theme, blend

_PLAYED_DOWN_FADE = 0.6
_MOST_STRONG_MATCHES = 12  # Qt draws the whole line again for each


def paint_frame(painter: QPainter, screen: Screen, cursor: Cursor) -> None:
    canvas, theme, placed = Canvas(painter, screen), screen.look.theme, screen.placed()
    line_problems = [
        problem._replace(is_stated_here=False) if problem and each.part else problem
        for each, problem in zip(placed, screen.annotations.line_problems([each.line for each in placed]), strict=True)
    ]
    current_row = _current_row(screen, cursor.line)
    backgrounds = [
        _background(screen, each, problem, each.row == current_row)
        for each, problem in zip(placed, line_problems, strict=True)
    ]
    for each, background in zip(placed, backgrounds, strict=True):
        if background is not theme.background:
            painter.fillRect(0, each.y, screen.width, each.piece.height, background)
    _paint_text(canvas, cursor)
    for each, background in zip(placed, backgrounds, strict=True):
        paint_far_match(canvas, each, background)
        if repeats := repeats_label(screen, each):
            paint_repeats(canvas, repeats, background)
        elif each.piece.display_line.titles or each.piece.display_line.has_frames:
            paint_summary(canvas, each, background)
    paint_gutter(canvas, line_problems, current_row)
    paint_path_bar(canvas)


def _current_row(screen: Screen, line: int) -> int | None:
    content = screen.content
    return None if content.is_filtered and not content.rows.shows(line) else content.row_near(line)


def _background(screen: Screen, each: Placed, problem: LineProblem | None, is_current: bool) -> QColor:
    theme = screen.look.theme
    if problem and problem.is_stated_here and not (is_current and problem.is_played_down):
        return _tint(theme, problem.severity, problem.is_played_down)
    if is_current:
        return theme.current_line
    if each.piece.display_line.titles:
        return theme.step_background
    return theme.background if each.piece.tint is None else each.piece.tint


@cache
def _tint(theme: Theme, severity: Severity, is_played_down: bool) -> QColor:
    tint = theme.error_background if severity is Severity.ERROR else theme.warning_background
    return blend(tint, theme.background, _PLAYED_DOWN_FADE) if is_played_down else tint


def _paint_text(canvas: Canvas, cursor: Cursor) -> None:
    painter, screen, selection = canvas.painter, canvas.screen, cursor.selection
    left = screen.text_left - canvas.metrics.padding // 2
    painter.setClipRect(left, 0, screen.width - left, screen.height)
    painter.setPen(canvas.theme.text)
    for each in screen.placed():
        overlays = _current_matches(canvas, each, cursor.columns) if each.line == cursor.line else []
        if selection and selection.start[0] <= each.line <= selection.end[0]:
            overlays += _paint_selection(canvas, each, selection)
        each.piece.draw(painter, each.x, each.y, overlays)
    painter.setClipping(False)


def _current_matches(canvas: Canvas, each: Placed, columns: tuple[int, int] | None) -> list[Layer]:
    """The match that a jump aimed at, or else all on the line."""
    matches, shown = each.piece.matches, each.piece.shown
    if columns and matches:
        matches = [columns]
    if len(matches) > _MOST_STRONG_MATCHES:
        return []
    format = formats_of(canvas.theme).current_match
    return [(start, end, format) for match in matches for start, end in shown.indexes(*match) if start < end]


def _paint_selection(canvas: Canvas, each: Placed, selection: Selection) -> list[Layer]:
    """Fill the full height of the row, which Qt would not, and say which text is to be drawn as selected."""
    shown = each.piece.shown
    if selection.end < (each.line, shown.start) or selection.start > (each.line, shown.stop):
        return []
    first = selection.start[1] if selection.start[0] == each.line else 0
    ranges = shown.indexes(first, shown.stop if selection.end >= (each.line, shown.stop) else selection.end[1])
    boxes = [box for start, end in ranges for box in each.piece.boxes(start, end)]
    for number, (left, right, top) in enumerate(boxes, 1):
        has_line_end = number == len(boxes) and each.piece.is_line_end and each.line < selection.end[0]
        left = max(each.x + left, 0)
        right = min(each.x + right + has_line_end * canvas.metrics.char_width, canvas.screen.width)
        if left < right:
            width, height = round(right) - round(left), canvas.metrics.row_height
            canvas.painter.fillRect(round(left), each.y + top, width, height, canvas.theme.selection)
    return [(start, end, formats_of(canvas.theme).selected) for start, end in ranges if start < end]
