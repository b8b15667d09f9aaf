"""Paint one frame: the rows' backgrounds and text, then the gutter, the steps' summaries and the path bar."""

from collections.abc import Sequence
from functools import cache

from PySide6.QtGui import QColor, QPainter

from viewer.problems import Severity
from viewer.steps import Status
from viewer.ui.icons import SEVERITY_SHAPES
from viewer.ui.log_view.annotations import LineProblem
from viewer.ui.log_view.cursor import Cursor, Selection
from viewer.ui.log_view.overlays import Canvas, paint_far_match, paint_path_bar, paint_summary, severity_colour
from viewer.ui.log_view.screen import Placed, Screen
from viewer.ui.log_view.styling import Layer, formats_of
from viewer.ui.theme import Theme, blend

_SURVIVED_FADE = 0.6
_MOST_STRONG_MATCHES = 12  # Qt draws the whole line again for each
_SURVIVED_OPACITY = 0.5
_EDGE_WIDTH = 3
_BAR_WIDTH = 2
_SEAM_HEIGHT = 2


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
        if each.piece.display_line.titles or each.piece.display_line.has_frames:
            paint_summary(canvas, each, background)
    paint_gutter(canvas, line_problems, current_row)
    paint_path_bar(canvas)


def _current_row(screen: Screen, line: int) -> int | None:
    content = screen.content
    return None if content.is_filtered and not content.rows.shows(line) else content.row_near(line)


def _background(screen: Screen, each: Placed, problem: LineProblem | None, is_current: bool) -> QColor:
    theme = screen.look.theme
    if problem and problem.is_stated_here and not (is_current and problem.is_survived):
        return _tint(theme, problem.severity, problem.is_survived)
    if is_current:
        return theme.current_line
    if each.piece.display_line.titles:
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


def paint_gutter(canvas: Canvas, line_problems: Sequence[LineProblem | None], current_row: int | None) -> None:
    screen = canvas.screen
    if screen.content.is_filtered:
        _paint_gaps(canvas)
    for each, problem in zip(screen.placed(), line_problems, strict=True):
        if each.row == current_row:
            _paint_current(canvas, each, problem)
        if problem and not problem.is_stated_here:
            _paint_problem_bar(canvas, each, problem)
        is_notable = problem or each.piece.display_line.titles or each.line in screen.content.marks
        if is_notable and each.is_first:
            _paint_signs(canvas, each, problem)
    if screen.content.seams:
        _paint_seams(canvas)
    if screen.content.is_numbered:
        _paint_numbers(canvas, current_row)


def _paint_current(canvas: Canvas, each: Placed, problem: LineProblem | None) -> None:
    """An outline as well as the fill, which a problem's tint replaces."""
    painter, theme, width, height = canvas.painter, canvas.theme, canvas.screen.width, each.piece.height
    is_tinted = problem and problem.is_stated_here and not problem.is_survived
    outline = severity_colour(theme, problem.severity) if problem and is_tinted else theme.selection
    if each.is_first:
        painter.fillRect(0, each.y, width, 1, outline)
    if (problem and is_tinted) or each.part == canvas.screen.part_count(each.row) - 1:
        painter.fillRect(0, each.y + height - 1, width, 1, outline)
    painter.fillRect(0, each.y, _EDGE_WIDTH, height, theme.accent)


def _paint_problem_bar(canvas: Canvas, each: Placed, problem: LineProblem) -> None:
    """In line with the sign on the problem's key line."""
    left = canvas.metrics.padding + (canvas.metrics.icon_size - _BAR_WIDTH) // 2
    canvas.painter.setOpacity(_SURVIVED_OPACITY if problem.is_survived else 1.0)
    colour = severity_colour(canvas.theme, problem.severity)
    canvas.painter.fillRect(left, each.y, _BAR_WIDTH, each.piece.height, colour)
    canvas.painter.setOpacity(1.0)


def _paint_signs(canvas: Canvas, each: Placed, problem: LineProblem | None) -> None:
    screen, x = canvas.screen, canvas.metrics.padding
    heading = screen.annotations.heading(each.line)
    if each.line in screen.content.marks:
        canvas.icon("mark", x, each.y)
    elif problem and problem.is_stated_here:
        canvas.icon(SEVERITY_SHAPES[problem.severity], x, each.y, _SURVIVED_OPACITY if problem.is_survived else 1.0)
    elif heading and heading.step.status is not Status.UNKNOWN:
        canvas.icon(heading.step.status.value, x, each.y)
    if heading and heading.can_fold and not screen.content.is_filtered:
        canvas.icon("right" if heading.is_folded else "down", screen.handles_left + x, each.y)


def _paint_numbers(canvas: Canvas, current_row: int | None) -> None:
    painter, screen, theme, metrics = canvas.painter, canvas.screen, canvas.theme, canvas.metrics
    painter.setFont(metrics.font)
    pen = None
    for each in screen.placed():
        if not each.is_first:
            continue
        colour = theme.mark if each.line in screen.content.marks else theme.dimmed
        colour = theme.text if each.row == current_row else colour
        if colour is not pen:
            painter.setPen(pen := colour)
        number = str(screen.content.origin(each.line).line + 1)
        painter.drawText(
            screen.handles_left - round(len(number) * metrics.char_width), each.y + metrics.baseline, number
        )


def _paint_seams(canvas: Canvas) -> None:
    """A rule above the first row from a seam on, so that a filter or a fold does not hide it."""
    screen, placed = canvas.screen, canvas.screen.placed()
    rows = screen.annotations.seam_rows
    tops = [each.y for each in placed if each.is_first and each.row in rows]
    if placed and placed[-1].row + 1 == screen.row_count and screen.row_count in rows:
        tops.append(placed[-1].y + placed[-1].piece.height)
    for top in tops:
        canvas.painter.fillRect(0, top - 1, screen.width, _SEAM_HEIGHT, canvas.theme.warning)


def _paint_gaps(canvas: Canvas) -> None:
    """A handle on each row that has hidden lines above it, and a rule between groups of neighbouring lines."""
    screen, placed = canvas.screen, canvas.screen.placed()
    x = screen.handles_left + canvas.metrics.padding
    has_gaps = [each.line != (screen.line_at(each.row - 1) + 1 if each.row else 0) for each in placed]
    has_groups = not all(has_gaps[1:])
    for each, has_gap in zip(placed, has_gaps, strict=True):
        if has_gap and each.is_first:
            canvas.icon("gap", x, each.y)
            if has_groups:
                canvas.painter.fillRect(0, each.y, screen.width, 1, canvas.theme.border)
    if placed and placed[-1].row == screen.row_count - 1 and screen.annotations.gap_before(screen.row_count):
        canvas.icon("gap", x, placed[-1].y + placed[-1].piece.height)
