import pytest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QComboBox, QLineEdit, QTreeWidget

from tests.ui.window.user import DEMO, rows_of
from viewer.ui.actions.table import key_groups

BUILD = (
    "::group::Fetch\nplain\na.c:1:1: warning: old\n::endgroup::\n"
    "::group::Build\n::group::Inner\na.c:2:1: error: first\n::endgroup::\n::endgroup::\n"
    "::group::Test\nb.c:9:1: warning: old\nb.c:3:1: error: second\n::endgroup::\nthe end\n"
)


@pytest.fixture
def user(start, write_log):
    return start("+1", write_log(BUILD))


def test_a_build_opens_as_an_outline(user):
    assert user.shown == [1, 5, 10, 14]
    assert rows_of(user.tab.side_panel.steps.items) == ["Fetch", "Build", "Test"]


def test_error_jumps_reach_inside_folds_and_wrap(user):
    user.press("F8")
    assert (user.line, user.window.status.problem.text()) == (7, "Error 1 of 2")
    assert user.shown == [1, 5, 6, 7, 8, 9, 10, 14]
    user.type("ee")
    assert (user.line, user.message) == (7, "Wrapped to the first error")
    user.type("E")
    assert user.line == 12
    user.press("Shift+F7")
    assert (user.line, user.window.status.problem.text()) == (11, "Warning 2 of 2")


def test_steps_by_key(user):
    user.type("}")
    user.press("Return")
    assert (user.line, user.shown) == (5, [1, 5, 6, 9, 10, 14])
    user.type(">")
    assert len(user.shown) == 14
    user.type("jj<")
    assert (user.line, user.shown) == (5, [1, 5, 10, 14])
    user.type("{")
    assert user.line == 1


def test_a_click_goes_to_a_step_and_the_tree_tracks_the_view(user):
    steps = user.tab.side_panel.steps
    user.click_row(steps.items, 1)
    assert (user.line, rows_of(steps.items)) == (5, ["Fetch", "Build", "Inner", "Test"])
    user.press("F8", "F8")
    assert steps.items.currentIndex().data() == "Test"
    steps.search.setText("inn")
    assert rows_of(steps.items) == ["Inner"]


def test_steps_can_be_sorted_by_duration(start):
    user = start(DEMO)
    user.click(user.tab.side_panel.steps.slowest_first)
    assert rows_of(user.tab.side_panel.steps.items)[0].startswith("Run cmake --build")


def test_repeated_problems_are_one_row_that_opens(user):
    outline = user.tab.side_panel.problems.items
    user.wait_for(lambda: len(rows_of(outline)) == 3)
    user.click_row(outline, 2, x=10)
    user.click_row(outline, 4)
    assert user.line == 11


def test_back_and_forward(user):
    user.press("F8", "Ctrl+End", "Alt+Left")
    assert user.line == 7
    user.press("Alt+Left", "Alt+Right", "Alt+Right")
    assert user.line == 14


def test_go_to_line(user):
    user.press("Ctrl+G")
    user.answer("11")
    assert (user.line, 11 in user.shown) == (11, True)
    user.type(":")
    user.answer("999")
    assert user.line == 14


def test_marks(user):
    user.type("emGmg]")
    assert user.line == 7
    user.type("[")
    assert user.line == 14


def test_the_cause_key_goes_round_the_causes(start):
    user = start(DEMO)
    lines = [cause.problem.line + 1 for cause in user.tab.model.update.diagnosis.causes]
    visited = []
    for _ in lines:
        user.type("c")
        visited.append(user.line)
    assert visited == [*lines[1:], lines[0]]


@pytest.mark.parametrize(
    ("platform", "systems_own"),
    [("linux", {"Alt+Tab", "Alt+F4"}), ("darwin", {"Ctrl+H", "Ctrl+Alt+H", "Ctrl+M", "Ctrl+Tab", "Ctrl+Alt+D"})],
)
def test_no_key_has_two_commands_or_is_the_systems(platform, systems_own):
    commands = [command for group in key_groups().values() for command in group]
    keys = [*systems_own, *(key for command in commands for key in (*command.keys_on(platform), *command.letters))]
    assert len(keys) == len(set(keys))


def test_f1_lists_the_keys(user):
    commands = [command for group in key_groups().values() for command in group]
    user.press("F1")
    tree = user.dialog.findChild(QTreeWidget)
    assert sum(tree.topLevelItem(row).childCount() for row in range(tree.topLevelItemCount())) == len(commands)


def test_every_panel_is_reached_by_keyboard_and_every_control_has_a_name(user):
    names = []
    for _ in range(4):
        user.press("F6")
        names.append(QApplication.focusWidget().accessibleName())
    assert names == ["Steps", "Problems", "Filter", "Log"]
    for kind in (QAbstractButton, QAbstractItemView, QComboBox, QLineEdit):
        for control in user.window.findChildren(kind):
            if control.isVisible():
                assert control.accessibleName() or control.text(), control
