"""Show at a row's right end the match that lies beyond it. Scrolling there would hide the start of every line."""

from typing import NamedTuple

from PySide6.QtGui import QColor

from viewer.ui.log_view.canvas import Canvas
from viewer.ui.log_view.piece import Piece
from viewer.ui.log_view.screen import Placed, Screen
from viewer.ui.log_view.step_summary import frames_sign_left

_MOST_COLUMNS = 32
_LEAST_COLUMNS = 12
_WIDTH_SHARE = 0.4
_LEAD_SHARE = 0.25  # of the excerpt, which comes before the match
_ELLIPSIS_COLUMNS = 2


class FarMatch(NamedTuple):
    columns: tuple[int, int]
    excerpt: Piece
    left: int  # in the viewport


def far_match(screen: Screen, each: Placed) -> FarMatch | None:
    """The first match in or past a row's slice, unless it can be read where it stands or has been scrolled past."""
    look, piece = screen.look, each.piece
    if look.is_wrapped or not look.search.has_patterns:
        return None
    right = frames_sign_left(screen) if piece.wording.has_frames else screen.width
    room = min(_MOST_COLUMNS, int(screen.text_width * _WIDTH_SHARE / look.metrics.char_width))
    if room < _LEAST_COLUMNS or (piece.is_line_end and each.x + piece.width <= right):
        return None
    heading = screen.outline.heading(each.line)
    if heading and heading.is_folded:
        return None
    match = min(piece.matches) if piece.matches else screen.typesetter.first_match(each.line)
    if match is None or min(match[1], match[0] + room // 2) <= piece.column_at(right - each.x, 0, is_between=False):
        return None
    start = max(1, match[0] - int(room * _LEAD_SHARE))
    left = right - round((room + _ELLIPSIS_COLUMNS) * look.metrics.char_width)
    return FarMatch(match, screen.typesetter.excerpt(each.line, start, start + room), left)


def paint_far_match(canvas: Canvas, each: Placed, background: QColor) -> None:
    if (found := far_match(canvas.screen, each)) is None:
        return
    painter, metrics = canvas.painter, canvas.metrics
    canvas.cover(found.left, each.y, background)
    canvas.label("…", found.left, each.y, canvas.theme.dimmed)
    painter.setPen(canvas.theme.text)
    found.excerpt.draw(painter, found.left + _ELLIPSIS_COLUMNS * metrics.char_width, each.y)
