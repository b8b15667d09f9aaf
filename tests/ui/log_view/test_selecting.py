import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest

from tests.ui.log_view.driver import LEFT, PLAIN, SHIFT, numbered, record
from viewer.ui.log_view import TimestampMode


@pytest.fixture
def log(show):
    return show(numbered(300))


def test_a_drag_selects_characters_and_survives_scrolling(log):
    log.drag(log.point(2, 5), log.point(1, 10))
    log.wheel(30)
    log.append("more\n")
    assert log.selected_text() == "the log\nline "
    log.wheel(-30)
    assert log.screen.look.theme.selection.name() in log.colours(2, 0, 4)


def test_two_clicks_select_a_word_and_three_a_line(log):
    point = log.point(3, 11)
    QTest.mouseDClick(log.area, LEFT, PLAIN, point)
    assert (log.selected_text(), log.view.word_at_cursor()) == ("the", "the")
    log.click(point)
    assert log.selected_text() == "line 3 of the log"


def test_a_drag_over_the_numbers_selects_lines(log):
    log.drag(log.gutter_point(2, log.screen.numbers_left), log.gutter_point(1, log.screen.numbers_left))
    assert log.selected_text() == "line 1 of the log\nline 2 of the log"


def test_a_shift_click_extends_and_a_click_clears(log):
    log.click(log.point(1, 5))
    log.click(log.point(1, 9), SHIFT)
    assert log.selected_text() == "1 of"
    log.click(log.point(4))
    assert (log.view.selection, log.view.current_line) == (None, 4)


def test_a_drag_past_the_edge_scrolls_on(log, qtbot):
    below = QPoint(200, log.area.height() + 200)
    log.drag(log.point(0), below, release=False)
    qtbot.waitUntil(lambda: log.view.selection.end[0] > 60)
    QTest.mouseRelease(log.area, LEFT, PLAIN, below)
    assert log.view.selection.start == (0, 0)


def test_followed_text_waits_for_a_drag(log):
    log.view.set_following(True)
    end = log.point(295, 4)
    log.drag(log.point(295), end, release=False)
    log.append(numbered(100, 300))
    QTest.mouseMove(log.area, end + QPoint(1, 0))
    QTest.mouseRelease(log.area, LEFT, PLAIN, end)
    assert log.selected_text() == "line"


def test_the_keyboard_selects_lines_and_characters(log):
    log.key(Qt.Key.Key_Down, SHIFT)
    assert log.selected_text() == "line 0 of the log\nline 1 of the log"
    log.key(Qt.Key.Key_End)
    for _ in range(3):
        log.key(Qt.Key.Key_Left, SHIFT)
    assert log.selected_text() == "log"
    log.view.select_all()
    assert (log.view.selection, log.view.current_line) == (((0, 0), (299, 19)), 1)


@pytest.mark.parametrize("before", ["a\tb\t", "漢字 ", "😀😀 ", "e\u0301 ", "\u202e\x00", "\x1b[1;31mred\x1b[0m "])
def test_columns_are_right_after_any_kind_of_character(show, before):
    log = show(f"{before}target end\n")
    column = log.lines.text(0).index("target")
    log.drag(log.point(0, column), log.point(0, column + 6))
    assert log.selected_text() == "target"


def test_tabs_stop_every_eight_columns(show):
    log = show("ab\tc\n12345678c\n")
    assert log.point(0, 3).x() == log.point(1, 8).x()


def test_columns_count_what_is_hidden(show):
    log = show("2024-01-02T10:11:12Z hello world\n")
    log.view.set_timestamp_mode(TimestampMode.HIDDEN)
    log.drag(QPoint(log.screen.text_left, 5), log.point(0, 26))
    assert (log.selected_text(), log.view.selection.start) == ("hello", (0, 21))
    log.view.go_to(0)
    assert log.view.word_at_cursor() == "hello"


def test_a_selection_is_reported_once_it_is_made(show):
    log = show("one two\nthree\n")
    made = record(log.view.selection_made)
    log.click(log.point(0, 1))
    log.drag(log.point(0, 0), log.point(0, 3), release=False)
    assert not made
    QTest.mouseRelease(log.area, LEFT)
    log.key(Qt.Key.Key_Down, SHIFT)
    log.view.select_all()
    assert len(made) == 3
