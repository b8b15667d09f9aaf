"""Paint what stands left of the text: signs, line numbers, and the handles of folds and gaps."""

from collections.abc import Sequence

from viewer.problems import Severity
from viewer.steps import Status
from viewer.ui.icons import SEVERITY_SHAPES
from viewer.ui.log_view.canvas import Canvas
from viewer.ui.log_view.outline import Trouble
from viewer.ui.log_view.screen import Placed

_SURVIVED_OPACITY = 0.5
_EDGE_WIDTH = 3
_SEAM_HEIGHT = 2


def paint_gutter(canvas: Canvas, troubles: Sequence[Trouble | None], current_row: int | None) -> None:
    screen = canvas.screen
    if screen.content.is_filtered:
        _paint_gaps(canvas)
    for each, trouble in zip(screen.placed(), troubles, strict=True):
        if each.row == current_row:
            _paint_current(canvas, each, trouble)
        is_notable = trouble or each.piece.wording.titles or each.line in screen.content.marks
        if is_notable and each.is_first:
            _paint_signs(canvas, each, trouble)
    if screen.content.seams:
        _paint_seams(canvas)
    if screen.content.is_numbered:
        _paint_numbers(canvas, current_row)


def _paint_current(canvas: Canvas, each: Placed, trouble: Trouble | None) -> None:
    """An outline as well as the fill, which a problem's tint replaces."""
    painter, theme, width, height = canvas.painter, canvas.theme, canvas.screen.width, each.piece.height
    outline = theme.selection
    if trouble and not trouble.is_survived:
        outline = theme.error if trouble.severity is Severity.ERROR else theme.warning
    painter.fillRect(0, each.y, width, 1, outline)
    painter.fillRect(0, each.y + height - 1, width, 1, outline)
    painter.fillRect(0, each.y, _EDGE_WIDTH, height, theme.accent)


def _paint_signs(canvas: Canvas, each: Placed, trouble: Trouble | None) -> None:
    screen, x = canvas.screen, canvas.metrics.padding
    heading = screen.outline.heading(each.line)
    if each.line in screen.content.marks:
        canvas.icon("mark", x, each.y)
    elif trouble and trouble.is_stated_here:
        canvas.icon(SEVERITY_SHAPES[trouble.severity], x, each.y, _SURVIVED_OPACITY if trouble.is_survived else 1.0)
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
        number = str(each.line + 1)
        painter.drawText(
            screen.handles_left - round(len(number) * metrics.char_width), each.y + metrics.baseline, number
        )


def _paint_seams(canvas: Canvas) -> None:
    screen = canvas.screen
    for each in screen.placed():
        if each.is_first and screen.content.lines.offset_of(each.line) in screen.content.seams:
            canvas.painter.fillRect(0, each.y - 1, screen.width, _SEAM_HEIGHT, canvas.theme.warning)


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
    if placed and placed[-1].row == screen.row_count - 1 and screen.outline.gap_before(screen.row_count):
        canvas.icon("gap", x, placed[-1].y + placed[-1].piece.height)
