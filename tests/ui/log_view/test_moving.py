import weakref

import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QScrollBar

from tests.ui.log_view.driver import CONTROL, SHIFT, numbered, record
from viewer.index import Lines, Scanner
from viewer.index.lines import BlockCache
from viewer.index.spans import Span, SpanTable
from viewer.query import AllRows
from viewer.source import SourceOptions, open_source
from viewer.ui.log_view import Content, LogView
from viewer.ui.model.content import empty_content
from viewer.ui.theme import default_log_font


@pytest.fixture
def log(show):
    return show(numbered(1000))


def test_a_jump_shows_context_on_both_sides(log):
    changes, moves = record(log.view.current_line_changed), record(log.view.user_moved)
    log.view.go_to(500)
    assert all(log.is_in_view(line) for line in range(496, 505))
    top = log.view.top_line
    log.view.go_to(501)
    assert (log.view.top_line, changes, moves) == (top, [500, 501], [])


def test_a_jump_made_before_the_view_has_its_size_holds(log, qtbot):
    view = LogView()
    qtbot.addWidget(view)
    view.go_to(500)
    view.set_content(log.screen.content)
    view.resize(log.view.size())
    view.show()
    log.view.go_to(500)
    assert (view.current_line, view.top_line) == (500, log.view.top_line)


def test_keys_move_the_current_line_and_keep_it_in_view(log):
    for key, times in ((Qt.Key.Key_Down, 40), (Qt.Key.Key_PageDown, 2), (Qt.Key.Key_Up, 30)):
        before = log.view.current_line
        for _ in range(times):
            log.key(key)
        assert abs(log.view.current_line - before) >= 30
        assert log.is_in_view(log.view.current_line)
    for _ in range(6):
        log.view.move_pages(-1)
    assert log.view.current_line == 0


def test_other_keys_are_left_to_the_window(log):
    for key, modifiers in ((Qt.Key.Key_End, CONTROL), (Qt.Key.Key_Space, SHIFT)):
        event = QKeyEvent(QKeyEvent.Type.KeyPress, key, modifiers)
        log.view.keyPressEvent(event)
        assert not event.isAccepted()


def test_moving_on_after_the_wheel_starts_from_what_is_in_view(log):
    log.wheel(100)
    top = log.view.top_line
    log.view.move_lines(1)
    assert log.view.current_line == log.view.top_line == top


def test_the_wheel_scrolls_by_pixels_both_ways_and_zooms(show):
    log = show(("x" * 300 + "\n") * 100)
    before, zooms = log.point(5, 40), record(log.view.zoom_requested)
    log.wheel(pixels=7)
    log.wheel(pixels=9, modifiers=SHIFT)
    log.wheel(-2, CONTROL)
    assert ((log.point(5, 40) - before).toTuple(), zooms) == ((-9, -7), [2])


def test_the_current_line_keeps_its_place_through_a_filter_that_hides_it(log):
    log.view.go_to(500)
    before = log.point(500)
    for text in ("line 50", "line 7", "nothing"):
        log.filter(text)
        assert log.view.current_line == 500
    log.update()
    assert log.point(500) == before


def test_the_current_line_keeps_its_place_through_zoom_and_wrap(show):
    log = show(("word " * 60 + "\n") * 200)
    log.view.go_to(100)
    y = log.screen.point_of((100, 0))[1]
    font = default_log_font()
    font.setPointSize(17)
    log.view.set_log_font(font)
    log.view.set_wrap(True)
    assert log.screen.point_of((100, 0))[1] == y


def test_following_sticks_to_the_end_until_the_user_scrolls_away(log):
    changes = record(log.view.following_changed)
    log.view.set_following(True)
    log.append(numbered(50, 1000))
    assert log.is_in_view(1049)
    assert log.view.current_line == 1049
    log.wheel(-20)
    top = log.view.top_line
    log.append(numbered(50, 1050))
    assert (log.view.top_line, changes) == (top, [True, False])
    log.wheel(100)
    assert changes == [True, False, True]


def test_scrolling_to_the_end_does_not_start_following(log):
    log.wheel(1000)
    assert log.is_in_view(999)
    assert not log.view.is_following


def test_an_unfinished_line_is_shown_again_as_it_grows(show):
    log = show("done\nhal")
    assert log.texts() == ["done", "hal"]
    log.append("f\nnext\n")
    assert log.texts() == ["done", "half", "next"]


def test_the_position_holds_through_a_reload(log):
    log.wheel(100)
    top = log.view.top_line
    log.path.write_text("new\n")
    log.read()
    assert log.texts() == ["new"]
    log.append(numbered(1000))
    assert log.view.top_line == top


def test_what_was_laid_out_is_freed_at_once_when_the_log_restarts(log):
    piece = weakref.ref(log.screen.placed()[0].piece)
    log.view.set_content(empty_content())
    assert piece() is None


def test_a_line_of_the_tail_stays_current_when_the_index_arrives(log):
    source = open_source(log.path, SourceOptions())
    source.poll()
    tail = Scanner(source, start=log.lines.offset_of(900))
    tail.advance()
    log.view.set_content(Content(tail.lines, AllRows(100), is_numbered=False))
    log.view.go_to(60)
    before = log.point(60)
    log.update()
    source.close()
    assert (log.view.current_line, log.point(960)) == (960, before)


class Repeating:
    def read(self, offset, size):
        return b"x\n" * (size // 2)


def test_five_billion_lines(log):
    table, block = SpanTable(0), 500_000
    for first in range(0, 5_000_000_000, block):
        table.append(Span(2 * first, 2 * block, first, block, True, True))
    lines = Lines(BlockCache(Repeating()), table, (), generation=-2)
    log.view.set_content(Content(lines, AllRows(len(lines))))
    changes, bar = record(log.view.current_line_changed), log.view.verticalScrollBar()
    log.view.go_to(2**32)
    log.key(Qt.Key.Key_Down)
    assert changes == [2**32, 2**32 + 1]
    top = log.view.top_line
    bar.triggerAction(QScrollBar.SliderAction.SliderSingleStepAdd)
    assert log.view.top_line == top + 1
    bar.setValue(bar.maximum())
    assert log.is_in_view(len(lines) - 1)
    assert len(log.colours(len(lines) - 1, 0, 1)) > 1


def test_screen_readers_are_told_the_current_line(log):
    log.view.go_to(41)
    assert log.view.accessibleDescription() == "Line 42: line 41 of the log"


def test_the_current_line_stays_in_sight_when_the_view_gets_lower(show):
    log = show(numbered(200))
    log.view.go_to(197)
    top = log.view.top_line
    log.view.resize(700, 200)
    assert log.is_in_view(197)
    assert log.is_in_view(199)
    log.view.resize(700, 400)
    assert log.view.top_line == top
