import pytest
from PySide6.QtCore import Qt

from viewer.ui.log_view import TimestampMode

WRAPS = pytest.mark.parametrize("is_wrapped", [False, True])


def counting(width):
    return "".join(f"{number:09} " for number in range(0, width, 10))


@WRAPS
@pytest.mark.parametrize("width", [900, 512_000, 3_000_000])
def test_the_last_ten_characters_can_be_reached_and_selected(show, width, is_wrapped):
    log = show(f"before\n{counting(width)}")
    log.view.set_wrap(is_wrapped)
    log.view.go_to(1)
    log.key(Qt.Key.Key_End)
    log.drag(log.point(1, width - 10), log.point(1, width))
    assert log.selected_text() == f"{width - 10:09} "
    assert sum(map(len, log.texts())) < 10_000


@WRAPS
@pytest.mark.parametrize("filler", ["x", "漢", "\t"])
def test_each_match_in_a_giant_line_is_brought_into_view(show, filler, is_wrapped):
    log = show("12:00:00 " + f"{filler * 400_000}needle" * 3 + "\nafter\n")
    log.view.set_wrap(is_wrapped)
    log.view.set_timestamp_mode(TimestampMode.ELAPSED)
    log.find("needle")
    for start in (1_200_021, 400_009, 800_015):
        log.view.go_to(0, (start, start + 6))
        assert log.is_in_view(0, start)
        assert log.screen.look.theme.current_match.name() in log.colours(0, start, start + 1)
    log.view.go_to(1)
    assert log.is_in_view(1)


@pytest.mark.parametrize("mode", [TimestampMode.WRITTEN, TimestampMode.HIDDEN])
@pytest.mark.parametrize("filler", ["x", "漢"])
def test_sideways_scrolling_passes_every_column(show, filler, mode):
    log = show(f"12:00:00 {filler * 2000}\n")
    log.view.set_timestamp_mode(mode)
    seen = set()
    for _ in range(260):
        first, last = (log.screen.place_at(x, 5)[1] for x in (log.screen.text_left, log.screen.width))
        seen.update(range(first, last))
        log.key(Qt.Key.Key_Right)
    assert seen >= set(range(9, 2009))


def test_the_scroll_bars_reach_the_end_of_a_giant_line(show):
    log = show(counting(2_000_000))
    for is_wrapped, bar in ((False, log.view.horizontalScrollBar()), (True, log.view.verticalScrollBar())):
        log.view.set_wrap(is_wrapped)
        bar.setValue(bar.maximum() // 2)
        assert 990_000 < log.screen.place_at(log.screen.text_left, 5)[1] < 1_010_000
        bar.setValue(bar.maximum())
        assert log.is_in_view(0, 1_999_999)


@pytest.mark.parametrize("width", [3000, 20_000])
def test_the_wheel_passes_through_every_row_of_a_wrapped_line(show, width):
    log = show(counting(width) + "\nafter\n")
    log.view.set_wrap(True)
    seen = set()
    for _ in range(width // 100):
        first, last = log.screen.place_at(0, 0), log.screen.place_at(log.screen.width, log.screen.height - 1)
        seen.update(range(first[1], width if last[0] else last[1]))
        log.wheel(1)
    assert seen == set(range(width))


def test_the_last_wrapped_row_is_visible_at_the_end(show):
    log = show((counting(500) + "\n") * 100)
    log.view.set_wrap(True)
    log.view.go_to(99)
    assert log.is_in_view(99, 499)


def second_strip_column(log, line):
    return log.screen.place_at(0, log.point(line).y() + log.screen.look.metrics.row_height)[1]


@pytest.mark.parametrize("mode", TimestampMode)
@pytest.mark.parametrize("lead", ["", "    ", "\t", "12:00:01 ", "12:00:01   "])
def test_a_wrapped_line_hangs_under_its_message(show, lead, mode):
    log = show(f"12:00:00 first\n{lead}{counting(300)}\n")
    log.view.set_timestamp_mode(mode)
    log.view.set_wrap(True)
    message, second = (log.screen.point_of((1, column))[0] for column in (len(lead), second_strip_column(log, 1)))
    if not lead:  # column 0 is in front of the blank that stands for a timestamp
        message = log.screen.point_of((1, 1))[0] - log.screen.look.metrics.char_width
    assert second - message == pytest.approx(2 * log.screen.look.metrics.char_width, abs=1)
    assert all(log.is_in_view(1, len(lead) + column) for column in range(299))


def test_a_deep_indentation_does_not_squeeze_a_wrapped_line(show):
    log = show(" " * 60 + counting(300))
    log.view.set_wrap(True)
    indent = log.screen.point_of((0, second_strip_column(log, 0)))[0] - log.screen.text_left
    assert indent == pytest.approx(2 * log.screen.look.metrics.char_width, abs=1)


def test_the_pointer_finds_text_under_a_hanging_indent(show):
    log = show(f"12:00:00 {counting(90)}src/a.c:3")
    log.view.set_wrap(True)
    assert str(log.view.reference_at(log.point(0, 107))) == "src/a.c:3"
    log.drag(log.point(0, 99), log.point(0, 108))
    assert log.selected_text() == "src/a.c:3"
