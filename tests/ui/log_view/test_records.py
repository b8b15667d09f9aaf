import json

import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests.ui.log_view.driver import LEFT, PLAIN
from viewer.ui.log_view import TimestampMode
from viewer.ui.log_view.overlays import far_match
from viewer.ui.log_view.record_text import WIDEST_RECORD
from viewer.ui.theme import load_theme

THEME = load_theme("light")
TRACE = 'Traceback (most recent call last):\n  File "shop/café.py", line 7, in pay\nKeyError: 😀 card'


def line(second=1, level="info", msg="paid", **fields):
    return json.dumps({**fields, "level": level, "time": f"2031-05-06T07:08:{second:02}.250+02:00", "msg": msg}) + "\n"


RECORDS = line(status=200, user={"name": "Ann Lee"}) + line(3, "error", "no luck", stack=TRACE, status=503) + line(9)


@pytest.fixture
def log(show):
    return show(RECORDS)


def on_screen(log, text):
    """The points just inside the ends of a text that is on screen."""
    each = next(each for each in log.screen.placed() if text in each.piece.shown.text)
    shown = each.piece.shown
    start = shown.text.index(text)
    ((left, right, top),) = each.piece.boxes(shown.index_at(start), shown.index_at(start + len(text)))
    return [QPoint(round(each.x + x), each.y + top + 2) for x in (left + 1, right - 1)]


def test_a_record_reads_as_time_level_message_and_fields_with_its_trace_below(log):
    assert log.texts() == [
        '07:08:01.250 INFO  paid  status=200 user.name="Ann Lee"',
        "07:08:03.250 ERROR no luck  status=503",
        *(f"    {each}" for each in TRACE.splitlines()),
        "07:08:09.250 INFO  paid",
    ]
    log.view.set_readable(False)
    assert log.texts() == RECORDS.splitlines()


def test_what_is_no_record_or_too_long_stays_as_written(show):
    odd = ["plain words", '{"level": "info", "msg": "cut', line(msg="x" * WIDEST_RECORD)[:-1]]
    log = show(line() * 9 + "\n".join(odd))
    assert [text[:12] for text in log.texts()[9:]] == [text[:12] for text in odd]


def test_a_tail_is_readable_too(log):
    log.update(is_numbered=False)
    assert log.texts()[0].startswith("07:08:01.250 INFO  paid")


def test_only_the_first_row_of_an_error_is_tinted(log):
    colours = [log.colour_at(QPoint(log.screen.width - 5, each.y + 5)) for each in log.screen.placed()]
    assert [colour == THEME.error_background for colour in colours[1:4]] == [True, False, False]


@pytest.mark.parametrize(
    ("shown", "written"),
    [("no luck", "no luck"), ("status=200", 'status": 200'), ("Ann Lee", "Ann Lee"), ("café.py", r"caf\u00e9.py")],
)
def test_a_selection_is_of_the_text_as_written(log, shown, written):
    log.drag(*on_screen(log, shown))
    assert log.selected_text() == written


def test_selecting_a_whole_row_takes_the_whole_line(log):
    log.drag(*on_screen(log, log.texts()[0]))
    assert log.selected_text() == RECORDS.splitlines()[0]


def test_a_double_click_takes_a_value(log):
    QTest.mouseDClick(log.area, LEFT, PLAIN, on_screen(log, "503")[0])
    assert log.selected_text() == "503"


@pytest.mark.parametrize(("sought", "shown"), [('"status": 503', "503"), ("card", "card"), ('"error"', "ERROR")])
def test_a_match_in_the_written_text_is_painted_where_that_is_shown(log, sought, shown):
    log.find(sought)
    assert log.colour_at(on_screen(log, shown)[0]) == THEME.match
    assert log.colour_at(on_screen(log, "luck")[0]) != THEME.match


def test_a_match_in_what_is_left_out_is_quoted_beside_the_record(log):
    log.find("2031-05")
    assert "2031-05-06" in far_match(log.screen, log.screen.placed()[0]).excerpt.shown.text


@pytest.mark.parametrize("is_wrapped", [False, True])
def test_a_jump_reaches_a_line_deep_in_a_trace_and_the_view_stays_there(show, is_wrapped):
    log = show(line() * 9 + line(stack="\n".join(f"at frame{number}()" for number in range(200))))
    log.view.set_wrap(is_wrapped)
    column = log.lines.text(9).index("frame150")
    log.view.go_to(9, (column, column + 8))
    assert "    at frame150()" in log.texts()
    log.wheel(-20)
    before = log.texts()
    log.append(line())
    assert log.texts() == before


def test_a_file_in_a_trace_can_be_opened(log):
    reference = log.view.reference_at(on_screen(log, "shop/")[1])
    assert (reference.target, reference.line) == ("shop/café.py", 7)


def test_a_column_stands_before_the_message_under_its_name(log):
    log.update(columns=("status", "user.name"))
    assert log.texts()[:2] == ["07:08:01.250 INFO  200     Ann Lee    paid", f"07:08:03.250 ERROR 503{'':16}no luck"]
    assert log.screen.placed()[0].y == log.screen.bar_height > 0


def test_a_log_of_text_has_its_columns_in_front(show):
    text = "2031-05-06 07:08:09 INFO served path=/a ms=12"
    log = show(f"{text}\n" * 9)
    log.update(columns=("ms",))
    assert log.texts()[0] == f"12  {text}"


@pytest.mark.parametrize(
    ("mode", "start"),
    [
        (TimestampMode.HIDDEN, "ERROR"),
        (TimestampMode.UTC, "2031-05-06 05:08:03.250Z ERROR"),
        (TimestampMode.GAP, "+2.000s  ERROR"),
    ],
)
def test_a_records_time_is_shown_as_chosen(log, mode, start):
    log.view.set_timestamp_mode(mode)
    assert log.texts()[1].lstrip().startswith(start)
