"""The list that the side panels share. It makes only the rows on screen, so it can hold any number."""

from collections.abc import Callable
from functools import lru_cache, partial
from typing import Any, Literal, NamedTuple

from PySide6.QtCore import (
    QAbstractListModel,
    QModelIndex,
    QObject,
    QPersistentModelIndex,
    QPoint,
    QRect,
    QRectF,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QResizeEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QFrame,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from viewer.source import SourceError
from viewer.text.controls import defuse
from viewer.ui.icons import icon_pixmap
from viewer.ui.panels.panel import Panel
from viewer.ui.panels.widgets import in_column, in_row, plain_label, plain_tooltip
from viewer.ui.theme import Theme, blend

_INDENT, _ICON, _BADGE_ICON, _GAP, _MARGIN = 14, 16, 12, 6, 4
_DEEPEST_INDENT = 8
_FAINT = 0.55
_BAR_SHARE, _WIDEST_BAR, _BAR_HEIGHT = 0.14, 140, 7
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_MOST_ROWS = 20_000_000  # beyond this a table's height in pixels overflows
_ROW_PADDING = 8
_CACHED_ROWS = 256
_NARROWEST_NOTE = 40
_FEWEST_ROWS = 3


class Tag(NamedTuple):
    """A word or two on the right of a row."""

    text: str
    tone: Literal["dimmed", "success", "warning"] = "dimmed"  # a colour of the theme


class ItemRow(NamedTuple):
    """What one row of an `ItemList` shows."""

    text: str
    details: str  # for the tooltip and screen readers
    icon: str  # "" for none
    depth: int = 0
    is_expanded: bool | None = None  # None where it has no children
    is_played_down: bool = False
    badge: tuple[str, str] | None = None  # an icon, or "" for none, and a count
    is_badge_played_down: bool = False
    figure: str | None = None  # in a column on the right
    widest_figure: str = ""
    bar: tuple[float, float] | None = None  # its start and length, as shares of the time line
    note: str = ""  # dimmed, in what room the text leaves
    tag: Tag | None = None  # the text gives way to it
    keeps_its_end: bool = False  # a text that is too long loses its middle


class _ItemDelegate(QStyledItemDelegate):
    """The painter of an `ItemRow`."""

    def __init__(self, row_at: Callable[[int], ItemRow], theme: Theme, parent: QObject) -> None:
        super().__init__(parent)
        self._row_at = row_at
        self.theme = theme

    def is_on_chevron(self, row: ItemRow, x: float) -> bool:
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
        room.setLeft(room.left() + _ICON)
        if row.icon:
            self._draw_icon(painter, row.icon, room.left(), room, _ICON, is_faint=row.is_played_down)
        room.setLeft(room.left() + _ICON * bool(row.icon) + _GAP)
        self._draw_right_side(painter, row, room, option.rect.width())
        if row.tag:
            painter.setPen(getattr(theme, row.tag.tone))
            room.setRight(room.right() - _draw_text(painter, row.tag.text, room, _RIGHT) - _GAP)
        painter.setPen(theme.dimmed if row.is_played_down else theme.text)
        room.setLeft(room.left() + _draw_text(painter, row.text, room, _LEFT, row.keeps_its_end) + 2 * _GAP)
        if room.width() >= _NARROWEST_NOTE:
            painter.setPen(theme.dimmed)
            _draw_text(painter, row.note, room, _LEFT)
        painter.restore()

    def _draw_right_side(self, painter: QPainter, row: ItemRow, room: QRect, full_width: int) -> None:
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

    def _draw_bar(self, painter: QPainter, row: ItemRow, track: QRectF) -> None:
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


def _draw_text(painter: QPainter, text: str, room: QRect, alignment: Qt.AlignmentFlag, keeps_end: bool = False) -> int:
    """Returns the width that it took."""
    metrics = painter.fontMetrics()
    mode = Qt.TextElideMode.ElideMiddle if keeps_end else Qt.TextElideMode.ElideRight
    shown = metrics.elidedText(defuse(text[:300]).replace("\t", " "), mode, room.width())
    painter.drawText(room, alignment, shown)
    return metrics.horizontalAdvance(shown)


def _indent(row: ItemRow) -> int:
    return _MARGIN + _INDENT * min(row.depth, _DEEPEST_INDENT)


class _ItemModel(QAbstractListModel):
    """A count of rows, whose texts are asked for when they are needed."""

    def __init__(self, row_at: Callable[[int], ItemRow], parent: QTableView) -> None:
        super().__init__(parent)
        self._row_at = row_at
        self._count = 0
        self._valid_count = 0

    def set_count(self, count: int) -> None:
        self._valid_count = count
        if count > self._count:
            self.beginInsertRows(_ROOT, self._count, count - 1)
            self._count = count
            self.endInsertRows()
        elif count < self._count:
            self.beginRemoveRows(_ROOT, count, self._count - 1)
            self._count = count
            self.endRemoveRows()

    def rowCount(self, parent: _Index = _ROOT) -> int:
        return 0 if parent.isValid() else self._count

    def data(self, index: _Index, role: int = Qt.ItemDataRole.DisplayRole) -> Any:
        if not 0 <= index.row() < self._valid_count:
            return None
        if role == Qt.ItemDataRole.DisplayRole:
            return self._row_at(index.row()).text
        if role == Qt.ItemDataRole.AccessibleTextRole:
            row = self._row_at(index.row())
            return f"{row.text}, {row.details}"
        if role == Qt.ItemDataRole.ToolTipRole:
            row = self._row_at(index.row())
            return plain_tooltip(row.text, row.details)
        return None


class ItemList(QTableView):
    """A list that asks `row_at` for each row as it comes on screen."""

    chosen = Signal(int)  # by a click or an arrow key
    entered = Signal()  # the user is done here, and wants the log
    toggled = Signal(int)
    menu_requested = Signal(int, QPoint)  # the row, and a point on the screen

    def __init__(self, name: str, row_at: Callable[[int], ItemRow], theme: Theme) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self._row_at = lru_cache(_CACHED_ROWS)(partial(_row_or_fault, row_at))
        self._model = _ItemModel(self._row_at, self)
        self._delegate = _ItemDelegate(self._row_at, theme, self)
        self._on_screen: dict[int, ItemRow] = {}
        self.setModel(self._model)
        self.setItemDelegate(self._delegate)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)  # after a click, the single-letter keys still reach the log
        self.horizontalHeader().hide()
        self.horizontalHeader().setStretchLastSection(True)
        self.verticalHeader().hide()
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + _ROW_PADDING)
        self.empty_label = plain_label("", "dimmed")  # shown while there are no rows
        self.empty_label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.empty_label.setWordWrap(True)
        self.viewport().setLayout(in_column(self.empty_label))
        self.customContextMenuRequested.connect(self._request_menu)

    @property
    def row_count(self) -> int:
        return self._model.rowCount()

    def height_for(self, count: int) -> int:
        """Of a panel that shows so many rows, under a header that is a little higher than one."""
        return (count + 2) * self.verticalHeader().defaultSectionSize()

    def set_theme(self, theme: Theme) -> None:
        self._delegate.theme = theme
        self.viewport().update()

    def refresh(self, count: int) -> None:
        """Rows may have changed. While a log is being read, those on screen seldom have, and need no painting."""
        self._row_at.cache_clear()
        self._model.set_count(min(count, _MOST_ROWS))
        self.empty_label.setVisible(not count)
        self._repaint_if_changed()

    def _request_menu(self, point: QPoint) -> None:
        row = self.rowAt(point.y())
        row = self.currentIndex().row() if row < 0 else row
        if row >= 0:
            self.point_at(row)  # so that it is plain which row the menu is for
            self.menu_requested.emit(row, self.viewport().mapToGlobal(point))

    def _repaint_if_changed(self) -> None:
        first = max(0, self.rowAt(0))
        stop = min(self.row_count, first + self.height() // self.verticalHeader().defaultSectionSize() + 2)
        before, self._on_screen = self._on_screen, {row: self._row_at(row) for row in range(first, stop)}
        if before != self._on_screen:
            self.viewport().update()

    def point_at(self, row: int | None) -> None:
        """Select a row without choosing it."""
        if row is None or row >= self.row_count:
            self.clearSelection()
        elif row != self.currentIndex().row() or not self.selectionModel().hasSelection():
            is_in_sight = self.viewport().rect().contains(self.visualRect(self._model.index(row)).center())
            self.setCurrentIndex(self._model.index(row))
            if not is_in_sight:
                self.scrollTo(self.currentIndex(), QAbstractItemView.ScrollHint.PositionAtCenter)

    def choose_first(self) -> None:
        """As Enter does in a search box above the list."""
        if self.row_count:
            self.setFocus()
            self.point_at(0)
            self.chosen.emit(0)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if self.selectionModel().hasSelection():
            self.scrollTo(self.currentIndex())

    def mousePressEvent(self, event: QMouseEvent) -> None:
        row = self.rowAt(round(event.position().y()))
        if row < 0 or event.button() != Qt.MouseButton.LeftButton:
            return
        if self._delegate.is_on_chevron(self._row_at(row), event.position().x()):
            self.toggled.emit(row)
        else:
            self.point_at(row)
            self.chosen.emit(row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        self.mousePressEvent(event)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        """Dragging would move the selection without choosing anything."""

    def keyPressEvent(self, event: QKeyEvent) -> None:
        row, key = self.currentIndex().row(), event.key()
        if row >= 0 and key in (Qt.Key.Key_Left, Qt.Key.Key_Right):
            if self._row_at(row).is_expanded is (key == Qt.Key.Key_Left):
                self.toggled.emit(row)
        elif row >= 0 and key in (Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.chosen.emit(row)
            self.entered.emit()
        else:
            super().keyPressEvent(event)
            if self.currentIndex().row() not in (row, -1):
                self.chosen.emit(self.currentIndex().row())

    def keyboardSearch(self, search: str) -> None:
        """Qt's would read every row."""


class ListPanel(Panel):
    """A panel that is mostly an `ItemList`."""

    def __init__(self, items: ItemList) -> None:
        super().__init__()
        self.items = items
        self.wants_front = False  # of the other tabs, until the user picks one
        items.entered.connect(self.entered)

    def most_rows(self) -> int:
        """How many it should have room for."""
        raise NotImplementedError

    def needed_height(self) -> int:
        return self.items.height_for(max(_FEWEST_ROWS, self.most_rows()))

    def set_theme(self, theme: Theme) -> None:
        self.items.set_theme(theme)


def _row_or_fault(row_at: Callable[[int], ItemRow], row: int) -> ItemRow:
    try:
        return row_at(row)
    except SourceError as error:
        return ItemRow("…", str(error), "info")


def list_header(*widgets: QWidget | None) -> QFrame:
    """The strip of controls above a list."""
    header = QFrame()
    header.setObjectName("header")
    header.setLayout(in_row(*widgets, margins=(8, 3), spacing=8))
    return header
