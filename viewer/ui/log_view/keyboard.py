"""The keys that the view itself answers to: plain or with Shift, to select. All others are the window's."""

from PySide6.QtCore import Qt

from viewer.ui.log_view.cursor import Place, Unit
from viewer.ui.log_view.navigator import Navigator

_ARROW_COLUMNS = 8
_LINE_KEYS = {Qt.Key.Key_Up: -1, Qt.Key.Key_Down: 1}
_PAGE_KEYS = {Qt.Key.Key_PageUp: -1, Qt.Key.Key_PageDown: 1}
_COLUMN_KEYS = {Qt.Key.Key_Left: -1, Qt.Key.Key_Right: 1}
KEYS = frozenset([*_LINE_KEYS, *_PAGE_KEYS, *_COLUMN_KEYS, Qt.Key.Key_Home, Qt.Key.Key_End])


def press_key(navigator: Navigator, key: Qt.Key, *, selects: bool) -> None:
    """One of `KEYS`, in a view that has rows."""
    if key in _LINE_KEYS:
        move_to(navigator, navigator.place_after(_LINE_KEYS[key]), Unit.LINE if selects else None)
    elif key in _PAGE_KEYS:
        move_to(navigator, navigator.turn_pages(_PAGE_KEYS[key]), Unit.LINE if selects else None)
    elif key in _COLUMN_KEYS and not selects:
        navigator.scroll_sideways_by(_COLUMN_KEYS[key] * _ARROW_COLUMNS * navigator.screen.look.metrics.char_width)
    else:
        line, column = _place_on_line(navigator, key)
        move_to(navigator, (line, column), Unit.CHARACTER if selects else None)
        navigator.reveal_columns(line, column, column)


def move_to(navigator: Navigator, place: Place, unit: Unit | None = None) -> None:
    """Make a place current. With a unit, select up to it; a selection that is under way keeps its own unit."""
    cursor, lines = navigator.cursor, navigator.screen.content.lines
    if unit is None:
        cursor.put(place)
    else:
        if cursor.selection is None:
            cursor.put(cursor.place)
            cursor.unit = unit
        cursor.extend(lines, place)
    navigator.reveal(place)


def _place_on_line(navigator: Navigator, key: Qt.Key) -> Place:
    screen = navigator.screen
    line, column = navigator.cursor.place
    if not screen.content.rows.shows(line):
        line, column = screen.line_at(screen.content.row_near(line)), 0
    width = screen.content.lines.width(line)
    if key in _COLUMN_KEYS:
        return line, min(max(column + _COLUMN_KEYS[key], 0), width)
    return line, 0 if key == Qt.Key.Key_Home else width
