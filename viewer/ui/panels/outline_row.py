"""One row of an outline, and how it is painted."""

from collections.abc import Callable
from typing import NamedTuple

from PySide6.QtCore import QModelIndex, QObject, QPersistentModelIndex, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from viewer.text.controls import defuse
from viewer.ui.icons import icon_pixmap
from viewer.ui.theme import Theme, blend

_INDENT, _ICON, _BADGE_ICON, _GAP, _MARGIN = 14, 16, 12, 6, 4
_DEEPEST_INDENT = 8
_FAINT = 0.55
_BAR_SHARE, _WIDEST_BAR, _BAR_HEIGHT = 0.14, 140, 7
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


class OutlineRow(NamedTuple):
    text: str
    details: str  # for the tooltip and screen readers
    icon: str
    depth: int = 0
    is_expanded: bool | None = None  # None where it has no children
    is_played_down: bool = False
    badge: tuple[str, str] | None = None  # an icon, or "" for none, and a count
    is_badge_played_down: bool = False
    figure: str | None = None  # in a column on the right
    widest_figure: str = ""
    bar: tuple[float, float] | None = None  # its start and length, as shares of the time line


class OutlineDelegate(QStyledItemDelegate):
    def __init__(self, row_at: Callable[[int], OutlineRow], theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self._row_at = row_at
        self.theme = theme

    def is_on_chevron(self, row: OutlineRow, x: float) -> bool:
        return row.is_expanded is not None and x < _indent(row) + _ICON

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        row, theme = self._row_at(index.row()), self.theme
        painter.save()
        if option.state & QStyle.StateFlag.State_Selected:
            has_focus = option.state & QStyle.StateFlag.State_HasFocus
            painter.fillRect(option.rect, theme.selection if has_focus else theme.current_line)
            painter.fillRect(option.rect.adjusted(0, 0, 2 - option.rect.width(), 0), theme.accent)
        room = option.rect.adjusted(_indent(row), 0, -_MARGIN - 2, 0)
        if row.is_expanded is not None:
            self._draw_icon(painter, "down" if row.is_expanded else "right", room.left() + 2, room, _BADGE_ICON)
        self._draw_icon(painter, row.icon, room.left() + _ICON, room, _ICON, is_faint=row.is_played_down)
        room.setLeft(room.left() + 2 * _ICON + _GAP)
        self._draw_right_side(painter, row, room, option.rect.width())
        painter.setPen(theme.dimmed if row.is_played_down else theme.text)
        text = defuse(row.text[:300]).replace("\t", " ")
        painter.drawText(room, _LEFT, painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideRight, room.width()))
        painter.restore()

    def _draw_right_side(self, painter: QPainter, row: OutlineRow, room: QRect, full_width: int) -> None:
        """Takes what it uses off `room`."""
        metrics = painter.fontMetrics()
        painter.setPen(self.theme.dimmed)
        if row.bar is not None:
            width = min(_WIDEST_BAR, round(full_width * _BAR_SHARE))
            self._draw_bar(painter, row, QRectF(room.right() - width, room.center().y() - 2, width, _BAR_HEIGHT))
            room.setRight(room.right() - width - _GAP)
        if row.figure is not None:
            painter.drawText(room, _RIGHT, row.figure)
            figures = (row.figure, row.widest_figure if row.badge else "")  # badges line up; text takes what it can
            room.setRight(room.right() - max(map(metrics.horizontalAdvance, figures)) - _GAP)
        if row.badge is not None:
            icon, count = row.badge
            painter.drawText(room, _RIGHT, count)
            room.setRight(room.right() - metrics.horizontalAdvance(count) - 2)
            if icon:
                self._draw_icon(
                    painter, icon, room.right() - _BADGE_ICON, room, _BADGE_ICON, is_faint=row.is_badge_played_down
                )
                room.setRight(room.right() - _BADGE_ICON)
            room.setRight(room.right() - _GAP)

    def _draw_bar(self, painter: QPainter, row: OutlineRow, track: QRectF) -> None:
        start, length = row.bar or (0, 0)
        painter.fillRect(track, blend(self.theme.background, self.theme.border, 0.4))
        if length >= 0:
            width = max(2.0, track.width() * min(length, 1))
            left = min(track.left() + track.width() * start, track.right() - width)
            colour: QColor = self.theme.error if row.icon == "failed" else self.theme.accent
            painter.fillRect(QRectF(left, track.top(), width, track.height()), colour)

    def _draw_icon(
        self, painter: QPainter, name: str, left: int, room: QRect, size: int, *, is_faint: bool = False
    ) -> None:
        pixmap = icon_pixmap(name, self.theme, size, painter.device().devicePixelRatioF())
        painter.setOpacity(_FAINT if is_faint else 1)
        painter.drawPixmap(left, room.top() + (room.height() - size) // 2, pixmap)
        painter.setOpacity(1)


def _indent(row: OutlineRow) -> int:
    return _MARGIN + _INDENT * min(row.depth, _DEEPEST_INDENT)
