"""The bar that stays on top and names the steps whose first lines have scrolled away."""

from typing import NamedTuple

from PySide6.QtCore import Qt

from viewer.steps import Status, Step
from viewer.text.controls import defuse
from viewer.ui.log_view.canvas import Canvas
from viewer.ui.log_view.screen import Screen
from viewer.ui.log_view.step_summary import duration_label

_MOST_CRUMBS = 5
_TIME_ROOM = "000h 00m  "


class Crumb(NamedTuple):
    step: Step
    text: str
    left: int
    right: int


def crumbs(screen: Screen) -> list[Crumb]:
    """Empty where no bar is shown."""
    under = screen.placed_near(screen.bar_height) if screen.bar_height else None
    if under is None:
        return []
    first = screen.placed()[0]
    if not screen.top and first.y >= 0 and first.piece.wording.titles and not screen.outline.path(first.line)[1:]:
        return []  # an outermost step begins at the very top, and speaks for itself
    path = [step for step in screen.outline.path(under.line) if screen.top or step.line < under.line]
    return _spread(screen, path if len(path) <= _MOST_CRUMBS else [path[0], *path[1 - _MOST_CRUMBS :]])


def paint_path_bar(canvas: Canvas) -> None:
    screen, theme, metrics = canvas.screen, canvas.theme, canvas.metrics
    found = crumbs(screen)
    if not found and not screen.top:
        return
    canvas.painter.fillRect(0, 0, screen.width, screen.bar_height, theme.window)
    canvas.painter.fillRect(0, screen.bar_height - 1, screen.width, 1, theme.border)
    if not found:
        return
    innermost = found[-1].step
    if innermost.status is not Status.UNKNOWN:
        canvas.icon(innermost.status.value, metrics.padding, 0)
    for crumb in found:
        is_last = crumb is found[-1]
        canvas.label(crumb.text, crumb.left, 0, theme.text if is_last else theme.dimmed)
        if not is_last:
            canvas.icon("right", crumb.right + metrics.padding // 2, 0)
    time = duration_label(screen, innermost.seconds, innermost.status)
    canvas.label(time, screen.width - 2 * metrics.padding - metrics.label_width(time), 0, theme.dimmed)


def _spread(screen: Screen, path: list[Step]) -> list[Crumb]:
    """Short titles stay whole, and the long ones share what room is left."""
    metrics = screen.look.metrics
    left, between = screen.numbers_left + metrics.padding, metrics.icon_size + metrics.padding
    titles = [defuse(step.title[:300]).replace("\t", " ") for step in path]
    room = screen.width - left - metrics.label_width(_TIME_ROOM) - between * len(path)
    widths = sorted(map(metrics.label_width, titles))
    widest = max(((room - sum(widths[:whole])) // (len(widths) - whole) for whole in range(len(widths))), default=0)
    found = []
    for step, title in zip(path, titles, strict=True):
        text = metrics.label_metrics.elidedText(title, Qt.TextElideMode.ElideRight, widest)
        found.append(Crumb(step, text, left, left + metrics.label_width(text)))
        left = found[-1].right + between
    return found
