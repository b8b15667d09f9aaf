"""Paint one frame: the rows' backgrounds and text, then the gutter, the steps' summaries and the path bar."""

from functools import cache

from PySide6.QtGui import QColor, QPainter

from viewer.problems import Severity
from viewer.ui.log_view.canvas import Canvas
from viewer.ui.log_view.cursor import Cursor, Selection
from viewer.ui.log_view.far_match import paint_far_match
from viewer.ui.log_view.formats import formats_of
from viewer.ui.log_view.gutter import paint_gutter
from viewer.ui.log_view.outline import Trouble
from viewer.ui.log_view.path_bar import paint_path_bar
from viewer.ui.log_view.screen import Placed, Screen
from viewer.ui.log_view.step_summary import paint_summary
from viewer.ui.log_view.styling import Layer
from viewer.ui.theme import Theme, blend

_SURVIVED_FADE = 0.6
_MOST_STRONG_MATCHES = 12  # Qt draws the whole line again for each


def paint_frame(painter: QPainter, screen: Screen, cursor: Cursor) -> None:
    canvas, theme, placed = Canvas(painter, screen), screen.look.theme, screen.placed()
    troubles = screen.outline.troubles([each.line for each in placed])
    current_row = _current_row(screen, cursor.line)
    backgrounds = [
        _background(screen, each, trouble, each.row == current_row)
        for each, trouble in zip(placed, troubles, strict=True)
    ]
    for each, background in zip(placed, backgrounds, strict=True):
        if background is not theme.background:
            painter.fillRect(0, each.y, screen.width, each.piece.height, background)
    _paint_text(canvas, cursor)
    for each, background in zip(placed, backgrounds, strict=True):
        paint_far_match(canvas, each, background)
        if each.piece.wording.titles or each.piece.wording.has_frames:
            paint_summary(canvas, each, background)
    paint_gutter(canvas, troubles, current_row)
    paint_path_bar(canvas)


def _current_row(screen: Screen, line: int) -> int | None:
    content = screen.content
    return None if content.is_filtered and not content.rows.shows(line) else content.row_near(line)


def _background(screen: Screen, each: Placed, trouble: Trouble | None, is_current: bool) -> QColor:
    theme = screen.look.theme
    if trouble and not (is_current and trouble.is_survived):
        return _tint(theme, trouble.severity, trouble.is_survived)
    if is_current:
        return theme.current_line
    if each.piece.wording.titles:
        return theme.step_background
    return theme.background if each.piece.tint is None else each.piece.tint


@cache
def _tint(theme: Theme, severity: Severity, is_survived: bool) -> QColor:
    tint = theme.error_background if severity is Severity.ERROR else theme.warning_background
    return blend(tint, theme.background, _SURVIVED_FADE) if is_survived else tint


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
    layers = [(shown.index_of(a), shown.index_of(b), formats_of(canvas.theme).current_match) for a, b in matches]
    return [layer for layer in layers if layer[0] < layer[1]]


def _paint_selection(canvas: Canvas, each: Placed, selection: Selection) -> list[Layer]:
    """Fill the full height of the row, which Qt would not, and say which text is to be drawn as selected."""
    shown = each.piece.shown
    if selection.end < (each.line, shown.start) or selection.start > (each.line, shown.stop):
        return []
    start = shown.index_of(selection.start[1]) if selection.start[0] == each.line else 0
    end = shown.length if selection.end >= (each.line, shown.stop) else shown.index_of(selection.end[1])
    boxes = list(each.piece.boxes(start, end))
    for number, (left, right, top) in enumerate(boxes, 1):
        has_line_end = number == len(boxes) and each.piece.is_line_end and each.line < selection.end[0]
        left = max(each.x + left, 0)
        right = min(each.x + right + has_line_end * canvas.metrics.char_width, canvas.screen.width)
        if left < right:
            width, height = round(right) - round(left), canvas.metrics.row_height
            canvas.painter.fillRect(round(left), each.y + top, width, height, canvas.theme.selection)
    return [(start, end, formats_of(canvas.theme).selected)] if start < end else []
