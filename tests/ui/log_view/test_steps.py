import pytest
from PySide6.QtCore import QPoint
from PySide6.QtTest import QTest

from tests.ui.log_view.driver import LEFT, PLAIN, numbered, record
from viewer.steps import Status
from viewer.ui.log_view.look import Look
from viewer.ui.log_view.overlays import crumbs, duration_label
from viewer.ui.log_view.screen import Screen
from viewer.ui.model.content import empty_content
from viewer.ui.theme import load_theme

BUILD = (
    "::group::Prepare <img src=x>\n" + numbered(50) + "::endgroup::\n"
    "::group::Build\n::group::Compile\n" + numbered(100) + "::endgroup::\n::endgroup::\n" + numbered(50)
)


@pytest.fixture
def log(show):
    return show(BUILD)


def test_marker_syntax_gives_way_to_the_title_unless_it_is_searched_for(log):
    assert log.texts()[0] == "Prepare <img src=x>"
    log.find("group")
    assert log.texts()[0] == "::group::Prepare <img src=x>"


def test_a_chevron_asks_for_a_fold_and_its_row_stays_under_the_pointer(log):
    toggled = record(log.view.fold_toggled)
    log.view.go_to(55)
    chevron = log.gutter_point(53, log.screen.handles_left)
    log.click(chevron)
    log.fold(*toggled)
    assert toggled == [2]
    assert log.gutter_point(53, log.screen.handles_left) == chevron


def test_a_double_click_opens_a_folded_row(log):
    toggled = record(log.view.fold_toggled)
    log.fold(0)
    for line in (0, 52):
        QTest.mouseDClick(log.area, LEFT, PLAIN, log.point(line, 12))
    assert toggled == [0]


def test_only_a_running_step_ticks():
    screen = Screen(empty_content(), Look(), 100, 100)
    screen.look.running_seconds = 30
    assert [duration_label(screen, 40, status) for status in (Status.RUNNING, Status.PASSED)] == ["1m 10s", "40s"]


def test_a_folded_row_has_a_summary(log):
    def right_end():
        return log.area.grab().toImage().copy(log.screen.width - 150, 0, 150, log.screen.look.metrics.row_height)

    unfolded = right_end()
    log.fold(0)
    assert right_end() != unfolded
    assert log.texts()[:2] == ["Prepare <img src=x>", "Build"]


def test_a_jump_into_a_fold_lands_once_it_is_unfolded(log):
    log.fold(0, 1)
    log.view.go_to(120)
    log.update()
    assert all(log.is_in_view(line) for line in range(117, 124))


def test_the_path_stays_on_top_and_leads_back(log):
    assert crumbs(log.screen) == []
    jumps = record(log.view.jump_requested)
    log.view.go_to(120)
    path = crumbs(log.screen)
    assert [crumb.text for crumb in path] == ["Build", "Compile"]
    log.click(QPoint(path[1].left + 2, 5))
    assert jumps == [53]


def test_a_line_under_the_path_is_scrolled_clear_of_it(log):
    log.view.go_to(120)
    for move in (lambda: log.view.go_to(log.view.top_line), lambda: log.view.move_lines(-15)):
        move()
        assert log.is_in_view(log.view.current_line)
    log.filter("line 7")
    log.wheel(-100)
    assert log.is_in_view(8)


def test_an_error_in_a_step_that_passed_is_played_down(show):
    steps = ["##[group]Run make", "shell: bash", "##[endgroup]", "a.c:1:1: error: no"] * 2
    ending = ["##[error]Process completed with exit code 1."]
    log = show("".join(f"2024-01-02T10:00:00.0000000Z {line}\n" for line in steps + ending))
    theme = load_theme("light")
    survived, fatal = (log.colour_at(QPoint(log.screen.width - 5, log.point(line).y())) for line in (3, 7))
    assert fatal == theme.error_background
    assert fatal.lightness() < survived.lightness() < theme.background.lightness()


def test_a_title_in_a_hint_is_plain_text(log):
    log.view.go_to(30)
    assert "Prepare &lt;img src=x&gt;" in log.view._mouse.hint_at(QPoint(crumbs(log.screen)[0].left, 5))


def test_a_filter_set_at_the_top_shows_its_first_match_below_the_path_bar(show):
    log = show("::group::a\n" + "match\n" * 100)
    log.filter("match")
    assert log.is_in_view(1)
