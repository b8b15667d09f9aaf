"""A list that looks and acts like a tree, for steps and for problems.

`QTreeView` lays out every row whenever rows arrive, which takes 0.2 s for 100,000. A table of fixed heights asks
only for the rows on screen, so the owner flattens its tree and hands over a function from row to content.
"""

from collections.abc import Callable
from functools import lru_cache
from typing import Any

from PySide6.QtCore import QAbstractListModel, QModelIndex, QPersistentModelIndex, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QFrame, QHeaderView, QTableView

from viewer.ui.panels.outline_row import OutlineDelegate, OutlineRow
from viewer.ui.panels.widgets import plain_tooltip
from viewer.ui.theme import Theme

_Index = QModelIndex | QPersistentModelIndex
_ROOT = QModelIndex()
_MOST_ROWS = 20_000_000  # beyond this a table's height in pixels overflows
_ROW_PADDING = 8
_CACHED_ROWS = 256


class _OutlineModel(QAbstractListModel):
    def __init__(self, row_at: Callable[[int], OutlineRow], parent: QTableView) -> None:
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


class Outline(QTableView):
    chosen = Signal(int)  # by a click or an arrow key
    entered = Signal()  # the user is done here, and wants the log
    toggled = Signal(int)

    def __init__(self, name: str, row_at: Callable[[int], OutlineRow], theme: Theme) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setAccessibleName(name)
        self.setTabKeyNavigation(False)
        self._row_at = lru_cache(_CACHED_ROWS)(row_at)
        self._model = _OutlineModel(self._row_at, self)
        self._delegate = OutlineDelegate(self._row_at, theme, self)
        self._on_screen: dict[int, OutlineRow] = {}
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
        self._repaint_if_changed()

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
