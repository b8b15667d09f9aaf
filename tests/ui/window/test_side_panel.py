from tests.ui.window.user import DEMO


def test_the_tree_and_the_list_play_down_the_same_error(start):
    side = start(DEMO).tab.side_panel
    steps = [side.steps.outline._row_at(row) for row in range(side.steps.outline.row_count)]
    badges = [(row.badge[1], row.is_badge_played_down) for row in steps if row.badge and row.badge[0] == "failed"]
    assert badges == [("1", True), ("4", False)]
    assert [side.problems.outline._row_at(row).is_played_down for row in range(2)] == [True, False]
