import pytest
from PySide6.QtCore import QPoint

from tests.ui.log_view.driver import numbered
from viewer.query import CompiledPattern, PatternTimeout
from viewer.ui.log_view import TimestampMode
from viewer.ui.log_view.overlays import far_match


def excerpts(log):
    found = [far_match(log.screen, each) for each in log.screen.placed()]
    return [each and each.excerpt.shown.text for each in found]


def shows_a_match(log, line):
    image, y = log.area.grab().toImage(), log.point(line).y()
    return any(image.pixelColor(x, y) == log.screen.look.theme.match for x in range(image.width()))


@pytest.mark.parametrize("mode", [TimestampMode.WRITTEN, TimestampMode.ELAPSED])
@pytest.mark.parametrize("filler", ["x", "漢", "😀"])
def test_a_match_can_be_read_wherever_it_lies_on_its_line(show, filler, mode):
    log = show("first\n" + "".join(f"12:00:00 {filler * count}needle {'y' * 200}\n" for count in range(120)))
    log.view.set_timestamp_mode(mode)
    log.find("needle")
    for count in range(120):
        log.view.go_to(count + 1)
        each = next(each for each in log.screen.placed() if each.line == count + 1)
        if found := far_match(log.screen, each):
            assert "needle" in found.excerpt.shown.text
        else:
            assert log.screen.point_of((count + 1, count + 15))[0] <= log.screen.width


@pytest.mark.parametrize("column", [264, 300, 15_000])
def test_a_far_match_is_painted_and_a_click_scrolls_to_it(show, column):
    log = show(f"first\n{'x' * column}needle{'y' * 900}\n{'x' * 300}\n")
    log.find("needle")
    assert (shows_a_match(log, 1), shows_a_match(log, 2), log.screen.x) == (True, False, 0)
    log.click(QPoint(log.screen.width - 20, log.point(1).y()))
    assert (log.view.current_line, excerpts(log)) == (1, [None] * 3)
    assert log.is_in_view(1, column)
    assert log.is_in_view(1, column + 6)


def test_no_excerpt_covers_a_line_that_already_shows_a_match(show):
    log = show(f"needle{'x' * 300}needle\n")
    log.find("needle")
    assert excerpts(log) == [None]


def test_excerpts_follow_the_pattern_and_a_line_that_grows(show):
    log = show(f"{'x' * 300} one")
    log.find("two")
    assert excerpts(log) == [None]
    log.append(" two\n")
    assert excerpts(log)[0].endswith("x one two")
    log.find("three")
    assert excerpts(log) == [None]


def test_a_pattern_too_slow_for_a_whole_line_is_still_painted_where_it_shows(show, monkeypatch):
    spans = CompiledPattern.spans

    def give_up_on_long_text(pattern, text):
        if len(text) > 5000:
            raise PatternTimeout(pattern.pattern.text)
        return spans(pattern, text)

    monkeypatch.setattr(CompiledPattern, "spans", give_up_on_long_text)
    log = show(f"{'x' * 9000}needle\n{numbered(100)}needle\nlast\n")
    log.find("needle")
    assert excerpts(log)[0] is None
    log.view.go_to(102)
    assert shows_a_match(log, 101)
