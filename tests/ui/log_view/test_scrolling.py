from hypothesis import given
from hypothesis import strategies as st

from viewer.ui.log_view.scrolling import Position, Scroller

ROW = 10
VIEW = 45


class Listed:
    def __init__(self, rows):
        self.rows = rows
        self.row_count = len(rows)

    def part_count(self, row):
        return len(self.rows[row])

    def height_of(self, row, part):
        return self.rows[row][part] * ROW

    def pixels_before(self, position):
        return (sum(map(sum, self.rows[: position.row])) + sum(self.rows[position.row][: position.part])) * ROW


class Endless:
    row_count = 5_000_000_000

    def part_count(self, row):
        return 1

    def height_of(self, row, part):
        return ROW


LOGS = st.lists(st.lists(st.integers(1, 7), min_size=1, max_size=3), min_size=1, max_size=12).map(Listed)


@given(LOGS, st.lists(st.integers(-300, 300), max_size=10))
def test_moving_equals_counting_pixels_from_the_start(heights, moves):
    scroller, position, expected = Scroller(heights, VIEW, ROW), Position(), 0
    limit = max(0, sum(map(sum, heights.rows)) * ROW - VIEW)
    for pixels in moves:
        position, expected = scroller.moved(position, pixels), min(max(expected + pixels, 0), limit)
        assert heights.pixels_before(position) + position.offset == expected
        assert scroller.is_at_end(position) == (expected == limit)


@given(LOGS, st.integers(0, 500))
def test_the_scroll_bar_leads_back_to_its_position(heights, pixels):
    scroller = Scroller(heights, VIEW, ROW)
    position = scroller.moved(Position(), pixels)
    assert scroller.at_share(scroller.progress(position) / (scroller.end_progress() or 1)) == position


def test_single_pixels_count_past_two_billion_rows():
    scroller = Scroller(Endless(), VIEW, ROW)
    assert scroller.moved(Position(2**31 - 1, 0, 9), 1) == Position(2**31)
    assert scroller.at_share(1) == Position(Endless.row_count - 5, 0, 5)
    assert scroller.at_share(0.5).row == Endless.row_count // 2 - 3
    assert list(scroller.visible(scroller.end()))[-1] == (Endless.row_count - 1, 0, VIEW - ROW)
