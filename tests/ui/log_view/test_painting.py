import subprocess
import sys
from datetime import UTC, datetime

import pytest
from PySide6.QtCore import QPoint

from tests.ui.log_view.driver import numbered
from viewer.query import Pattern, compile_pattern
from viewer.ui.log_view import TimestampMode
from viewer.ui.log_view.line_reader import CARRY_LINES, COLOURED_ESCAPES
from viewer.ui.theme import load_theme

THEME = load_theme("light")
BLOCK = "█"  # fills its cell, so that its colour is painted unblended
RED_BACK = "\x1b[48;2;255;200;200m"
STAMPED = "2024-01-02T10:00:00Z a\n2024-01-02T10:00:01.5Z b\nmore\n2024-01-02T11:02:01.5Z c\n"


def row_colour(log, line):
    return log.colour_at(QPoint(log.screen.width - 100, log.point(line).y()))


@pytest.mark.parametrize("name", ["light", "dark"])
def test_terminal_colours_are_the_themes_and_escapes_are_not_shown(show, name):
    log = show(f"\x1b[31m{BLOCK * 3}\x1b[0m{BLOCK * 3}\x1b[3")
    log.view.set_theme(theme := load_theme(name))
    assert log.texts() == [BLOCK * 6]
    assert theme.ansi[1].name() in log.colours(0, 0, 3) - log.colours(0, 4, 6)


def test_a_colour_carries_over_until_it_is_reset_or_for_a_bounded_time(show):
    log = show(f"{RED_BACK}one\ntwo\x1b[0m\nthree\n{RED_BACK}" + "again\n" * 60)
    assert ["#ffc8c8" in log.colours(line, 0, 3) for line in (1, 2)] == [True, False]
    log.view.go_to(last := 3 + CARRY_LINES)
    assert ["#ffc8c8" in log.colours(line, 0, 3) for line in (last, last + 1)] == [True, False]


def test_a_line_of_endless_redraws_has_the_colours_of_its_last_frame(show):
    log = show("\x1b[32mworking\x1b[0m\r" * 5000 + f"{RED_BACK}done\x1b[0m now\r\x1b[K\n")
    assert "#ffc8c8" in log.colours(0, 0, 4) - log.colours(0, 5, 8)


def test_only_so_many_colour_codes_of_a_line_are_read(show):
    log = show("\x1b[31ma" * 5000)
    assert len(log.screen.typesetter.reader.read(0).runs) == COLOURED_ESCAPES
    assert set(log.texts()[0]) == {"a"}


def test_matches_are_painted_and_stronger_on_the_current_line(show):
    log = show("an \x1b[31mer\x1b[1mror\x1b[0m, an error\nan error\n")
    log.find("error")
    assert THEME.current_match.name() in log.colours(0, 3, 8) & log.colours(0, 13, 18)
    assert THEME.match.name() in log.colours(1, 3, 8)
    log.view.go_to(0, (13, 18))
    assert THEME.current_match.name() in log.colours(0, 13, 18) - log.colours(0, 3, 8)


def test_a_catastrophic_pattern_is_not_painted(show):
    log = show(("a" * 60 + "!\n") * 30)
    log.view.set_search([compile_pattern(Pattern("(a|aa)+$", is_regex=True)), compile_pattern(Pattern("!"))])
    assert [each.piece.matches for each in log.screen.placed()[:2]] == [[(60, 61)]] * 2


def test_chosen_words_get_their_colours(show):
    log = show("alpha beta\n")
    log.view.set_highlights({"beta": len(THEME.highlights) + 1})
    assert THEME.highlights[1].name() in log.colours(0, 6, 10) - log.colours(0, 0, 5)


def test_a_problem_has_its_key_line_tinted_and_a_bar_beside_the_rest(show):
    log = show('start\nTraceback (most recent call last):\n  File "a.py", line 1\nKeyError: 1\n\nend\n')
    assert [line for line in range(6) if row_colour(log, line) == THEME.error_background] == [3]
    metrics = log.screen.look.metrics
    middle = metrics.padding + metrics.icon_size // 2
    bars = [log.colour_at(QPoint(middle, log.point(line).y())) == THEME.error for line in (0, 1, 2, 5)]
    assert bars == [False, True, True, False]


@pytest.mark.parametrize("pattern", ["{}x", "\x1b[31m{0[0]}\x1b[0m{0[1]}x", "see /tmp/caf{}/menu"])
def test_a_combining_accent_is_drawn_on_its_letter_whatever_colours_it(show, qtbot, pattern):
    apart = show("\n" + pattern.format("e\u0301"))
    whole = show("\n" + pattern.format(["\u00e9", ""] if "\x1b" in pattern else "\u00e9"))
    for log in (apart, whole):
        qtbot.waitUntil(lambda log=log: log.screen.look.styler.has_highlighter)
    assert apart.area.grab().toImage() == whole.area.grab().toImage()


def test_a_diff_is_tinted(show, qtbot):
    log = show("diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,2 @@\n same\n-old\n+new\n")
    qtbot.waitUntil(lambda: row_colour(log, 6) == THEME.success_background)
    assert row_colour(log, 5) == THEME.error_background


def test_a_diff_inside_a_log_is_tinted_and_the_trace_after_it_is_not(show, qtbot):
    lines = ["checking", "@@ -1 +1 @@", "-old", "+new", "+ exit 1"]
    log = show("".join(f"2031-05-06T07:08:09.1234567Z {line}\n" for line in lines))
    qtbot.waitUntil(lambda: row_colour(log, 3) == THEME.success_background)
    assert row_colour(log, 2) == THEME.error_background
    assert row_colour(log, 4) != THEME.success_background


@pytest.mark.parametrize(
    ("mode", "expected"),
    [
        (TimestampMode.HIDDEN, ["a", "b", "more", "c"]),
        (TimestampMode.ELAPSED, ["0:00.000  a", "0:01.500  b", "more", "1:02:01.5  c"]),
        (TimestampMode.GAP, ["+0.000s  a", "+1.500s  b", "more", "+1h 02m  c"]),
    ],
)
def test_timestamp_modes(show, mode, expected):
    log = show(STAMPED)
    log.view.set_timestamp_mode(mode)
    assert [text.strip() for text in log.texts()] == expected
    assert len({log.point(line, len(log.lines.text(line)) - 1).x() for line in (0, 1, 3)}) == 1


def test_times_are_shown_on_this_computers_clock_or_in_utc(show):
    log = show("[06/May/2031:23:30:00 -0400] a\n  more\n")
    log.view.set_timestamp_mode(TimestampMode.UTC)
    assert log.texts() == ["2031-05-07 03:30:00.000Z a", "  more"]
    log.view.set_timestamp_mode(TimestampMode.LOCAL)
    assert log.texts()[0] == f"{datetime(2031, 5, 7, 3, 30, tzinfo=UTC).astimezone():%F %T}.000 a"


def test_a_log_without_times_gets_no_empty_column(show):
    log = show(numbered(1))
    log.view.set_timestamp_mode(TimestampMode.GAP)
    assert log.texts() == ["line 0 of the log"]


def test_an_empty_view_shows_its_placeholder(show):
    log = show("")
    blank = log.area.grab().toImage()
    log.update(placeholder="<b>Nothing</b> yet")
    assert log.area.grab().toImage() != blank
    assert log.view.accessibleDescription() == "<b>Nothing</b> yet"


def test_pygments_is_not_on_the_way_to_the_first_screen():
    script = "import sys, viewer.ui.log_view; print('pygments' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.strip() == "False"


def test_where_errors_are_everywhere_only_a_burst_is_strong_on_the_strip(show):
    error, fine = "2024-01-02 10:00:00 ERROR no\n", "2024-01-02 10:00:00 INFO yes\n"
    usual = (error + fine * 9) * 400
    strip = show(usual + error * 2000 + usual).view._strip
    image = strip.grab().toImage()
    calm, burst = (image.pixelColor(image.width() // 3, image.height() // part) for part in (8, 2))
    assert burst == THEME.error
    assert calm not in (THEME.error, THEME.background)
