from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests.ui.log_view.driver import CONTROL, LEFT, PLAIN, numbered, record
from viewer.ui.log_view.overlays import frames_sign_left
from viewer.ui.log_view.overview import OverviewStrip


def test_a_click_in_the_margin_asks_for_a_mark(show):
    log = show(numbered(5))
    marks = record(log.view.mark_toggled)
    log.click(log.gutter_point(3, 0))
    assert marks == [3]


def test_gaps_open_above_a_row_and_after_the_last(show):
    log = show(numbered(100))
    gaps = record(log.view.gap_clicked)
    log.filter("line 50 ", context=1)
    for line in (49, 50):
        log.click(log.gutter_point(line, log.screen.handles_left))
    log.click(log.gutter_point(51, log.screen.handles_left) + QPoint(0, log.screen.look.metrics.row_height))
    assert gaps == [(0, 48), (52, 99)]


def test_the_last_gap_can_be_scrolled_to(show):
    log = show(numbered(300))
    gaps = record(log.view.gap_clicked)
    log.filter("line 1")
    log.wheel(100)
    log.click(QPoint(log.screen.handles_left + 3, log.screen.height - 3))
    assert gaps == [(200, 299)]


def test_a_redrawn_line_shows_its_last_frame_and_offers_the_others(show):
    log = show("10%\r50%\r100%\nplain\r\n")
    requests = record(log.view.frames_requested)
    for line in (0, 1):
        log.click(log.gutter_point(line, frames_sign_left(log.screen)))
    assert (log.texts(), requests) == (["100%", "plain"], [0])


def test_references_open_only_on_a_control_click(show):
    links = [f"\x1b]8;;{target}\x07link\x1b]8;;\x07" for target in ("https://example.org/doc", "file:///tmp/x")]
    log = show("\n".join(["src/a.c:3:7", "http://example.org", *links]))
    opened = record(log.view.reference_activated)
    for line in range(4):
        log.click(log.point(line, 2))
        log.click(log.point(line, 2), CONTROL)
    assert list(map(str, opened)) == ["src/a.c:3:7", "http://example.org", "https://example.org/doc"]
    assert log.view.reference_at(log.point(0, 11) + QPoint(50, 0)) is None


def test_the_strip_maps_the_log_and_a_click_snaps_to_what_it_shows(show):
    log = show(numbered(5000) + "a.c:1:1: error: no\n" + numbered(2499) + "needle\n" + numbered(2499))
    log.update(matches=log.matches("needle"), marks=frozenset([2500]))
    strip, theme = log.view.findChild(OverviewStrip), log.screen.look.theme
    jumps, image = record(log.view.jump_requested), strip.grab().toImage()
    for quarters, colour in ((1, theme.mark), (2, theme.error), (3, theme.accent)):
        y = strip.height() * quarters // 4
        assert any(image.pixelColor(x, y + dy) == colour for x in range(strip.width()) for dy in range(-3, 4))
        QTest.mouseClick(strip, LEFT, PLAIN, QPoint(5, y + 2))
    QTest.mouseClick(strip, LEFT, PLAIN, QPoint(5, 1))
    assert jumps == [2500, 5000, 7500, 10_000 // strip.height()]
