"""Paint what stands at the right end of a row: a step's problems, size and time, or the sign of hidden frames."""

from PySide6.QtGui import QColor

from viewer.problems import Severity
from viewer.steps import Status
from viewer.text.units import count_of, format_duration
from viewer.ui.log_view.canvas import Canvas
from viewer.ui.log_view.outline import Heading
from viewer.ui.log_view.screen import Placed, Screen

_WIDEST_TIME = "00m 00s"
_WIDEST_SIZE = "00,000 lines"


def frames_sign_left(screen: Screen) -> int:
    return screen.width - screen.look.metrics.icon_size - 2 * screen.look.metrics.padding


def duration_label(screen: Screen, seconds: float | None, status: Status) -> str:
    if seconds is None:
        return ""
    return format_duration(seconds + screen.look.running_seconds if status is Status.RUNNING else seconds)


def paint_summary(canvas: Canvas, each: Placed, background: QColor) -> None:
    screen, metrics = canvas.screen, canvas.metrics
    if not each.is_first:
        return
    if heading := screen.outline.heading(each.line):
        labels = _labels(canvas, heading)
        left = screen.width - metrics.padding - sum(width + 2 * metrics.padding for _, _, width in labels)
        if each.x + each.piece.width > left:
            if not heading.is_folded:
                return  # the text matters more, and the path bar and the tree tell the time too
            canvas.cover(left, each.y, background)
        right = screen.width
        for text, colour, width in labels:
            right -= 2 * metrics.padding
            canvas.label(text, right - metrics.label_width(text), each.y, colour)
            right -= width
    else:
        left = frames_sign_left(screen)
        if each.x + each.piece.width > left:
            canvas.cover(left, each.y, background)
        canvas.icon("frames", left + metrics.padding, each.y)


def _labels(canvas: Canvas, heading: Heading) -> list[tuple[str, QColor, int]]:
    """From the right, each with the width that lines it up with those of other steps."""
    theme, step, width_of = canvas.theme, heading.step, canvas.metrics.label_width
    labels = []
    if time := duration_label(canvas.screen, step.seconds, step.status):
        labels.append((time, theme.dimmed, max(width_of(time), width_of(_WIDEST_TIME))))
    if heading.is_folded:
        size = count_of(step.end_line - step.line, "line")
        labels.append((size, theme.dimmed, max(width_of(size), width_of(_WIDEST_SIZE))))
        tally = canvas.screen.outline.tally(heading)
        for severity, count in reversed(tally.counts.items()):
            text, colour = (
                count_of(count, severity.name.lower()),
                theme.error if severity is Severity.ERROR else theme.warning,
            )
            labels.append((text, theme.dimmed if tally.is_survived else colour, width_of(text)))
    return labels
