import pytest
from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QAbstractSlider, QApplication

from tests.ui.window.user import DEMO, OPENS_A_MENU, rows_of


def test_the_tree_and_the_list_play_down_the_same_error(start):
    side = start(DEMO).tab.side_panel
    steps = [side.steps.items._row_at(row) for row in range(side.steps.items.row_count)]
    badges = [(row.badge[1], row.is_badge_played_down) for row in steps if row.badge and row.badge[0] == "failed"]
    assert badges == [("1", True), ("4", False)]
    assert [side.problems.items._row_at(row).is_played_down for row in range(2)] == [True, False]


def test_the_tree_stays_on_the_current_line_until_that_is_scrolled_away(start, write_log):
    user = start("+102", write_log(("::group::a\n" + "x\ny y\n" * 49 + "::endgroup::\n") * 2))
    view, steps = user.tab.view, user.tab.side_panel.steps.items
    top, bar = view.top_line, view.verticalScrollBar()
    bar.triggerAction(QAbstractSlider.SliderAction.SliderSingleStepSub)
    assert view.top_line < top < 100
    assert steps.currentIndex().row() == 1
    bar.triggerAction(QAbstractSlider.SliderAction.SliderToMinimum)
    assert steps.currentIndex().row() == 0


def test_the_slowest_steps_stay_on_top_while_the_log_moves(start, write_log):
    stamps = [
        f"2026-01-01T10:{number:02}:{59 - number:02}.0000000Z ##[group]Run step {number}\n" for number in range(60)
    ]
    user = start(write_log("".join(stamps)))
    steps = user.tab.side_panel.steps
    user.click(steps.slowest_first)
    user.press("Ctrl+End")
    assert (steps.items.rowAt(0), steps.items.selectionModel().hasSelection()) == (0, False)


def test_a_short_list_leaves_its_room_to_a_long_one(start, write_log):
    step, error = "::group::a\n::endgroup::\n", "a.c:1:1: error: no\n"
    steps, problems = start(write_log(step * 50 + error, "steps.log")).tab.side_panel.sizes()
    assert steps > 2 * problems
    steps, problems = start(write_log(step + error * 50, "errors.log")).tab.side_panel.sizes()
    assert problems > 2 * steps


def test_steps_that_are_folded_away_claim_no_room(start, write_log):
    step = "section_start:1:{0}\r\x1b[0K{0}\n{1}section_end:2:{0}\r\x1b[0K\n".format
    log = "".join(step(name, step("inner", "x\n") * 20) for name in "abc") + "a.c:1:1: warning: odd\n" * 50
    side = start(write_log(log)).tab.side_panel
    assert side.steps.items.row_count == 3
    assert side.sizes()[1] > 2 * side.sizes()[0]


def test_the_side_panel_gives_way_in_a_narrower_window(start):
    user = start(DEMO)
    user.window.resize(1500, 640)
    user.wait_for(lambda: user.tab.side_panel.width() > 430)
    user.window.resize(1024, 640)
    user.wait_for(lambda: user.tab.side_panel.width() < 330)


THREE_STEPS = "".join(f"::group::{name}\nin {name}\n::endgroup::\n" for name in ("fetch", "build", "test"))


def test_the_tree_tracks_what_a_filter_shows(start, write_log):
    user = start("+5", write_log(THREE_STEPS))
    steps = user.tab.side_panel.steps.items
    user.type("&in test")
    assert (user.line, steps.currentIndex().row()) == (5, 2)
    user.type(" and nothing")
    assert (user.shown, steps.currentIndex().row()) == ([], 1)


def test_the_tree_points_at_no_step_in_a_tail_that_is_ahead_of_the_index(start, write_log):
    tab = start("-f", write_log(THREE_STEPS)).tab
    update, selection = tab.model.update, tab.side_panel.steps.items.selectionModel()
    for tail in (update.document.lines, None):
        tab.model.take_update(update._replace(tail=tail))
        assert selection.hasSelection() is (tail is None)


def test_a_search_of_the_steps_says_when_it_finds_none(start, write_log):
    steps = start(write_log(THREE_STEPS)).tab.side_panel.steps
    for text, titles in (("BUI", ["build"]), ("deploy", []), ("", ["fetch", "build", "test"])):
        steps.search.setText(text)
        assert (rows_of(steps.items), steps.items.empty_label.isVisible()) == (titles, not titles)


def open_menu(outline, row):
    outline.customContextMenuRequested.emit(QPoint(50, outline.rowViewportPosition(row) + 5))
    return QApplication.activePopupWidget()


def choose(menu, text):
    menu.close()
    next(action for action in menu.actions() if action.text() == text).trigger()


@OPENS_A_MENU
@pytest.mark.parametrize(("here", "there"), [(8, 4), (5, 5)])
def test_one_step_alone_is_shown_from_its_start_unless_the_user_is_in_it(start, write_log, here, there):
    user = start(f"+{here}", write_log(THREE_STEPS))
    choose(open_menu(user.tab.side_panel.steps.items, 1), "Show Only This Step")
    user.settle()
    assert (user.shown, user.line) == ([4, 5, 6], there)


@OPENS_A_MENU
def test_the_menu_of_a_step_points_at_it_while_it_is_open(start, write_log):
    steps = start(write_log(THREE_STEPS)).tab.side_panel.steps.items
    menu = open_menu(steps, 2)
    assert steps.currentIndex().row() == 2
    choose(menu, "Copy Step")
    assert (QApplication.clipboard().text(), steps.currentIndex().row()) == ("::group::test\nin test\n::endgroup::", 0)


def test_the_problems_list_points_at_the_problem_on_the_current_line(start, write_log):
    names = ["a.c:1:1: error: one", "a.c:2:1: warning: odd", "a.c:3:1: error: two", "a.c:4:1: error: one"]
    user = start(write_log("".join(f"fine\n{name}\n" for name in names) + "fine\n"))
    panel = user.tab.side_panel.problems

    def rows_pointed_at():
        rows = []
        for line in (1, 3, 5, 7, 8):
            user.tab.model.go_to(line)
            rows.append(next((index.row() for index in panel.items.selectedIndexes()), None))
        return rows

    user.wait_for(lambda: panel.items.row_count == 3)
    assert rows_pointed_at() == [0, 2, 1, 0, None]
    panel.items.toggled.emit(0)
    assert rows_pointed_at() == [1, 4, 3, 2, None]
