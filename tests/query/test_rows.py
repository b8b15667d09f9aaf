import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from tests.query.rows_contract import assert_shows
from viewer.query import AllRows, FoldedRows, RevealedRows

COUNT = 20
ranges = st.lists(st.tuples(st.integers(0, COUNT - 1), st.integers(0, COUNT - 1)), max_size=4)


def covers(some_ranges, line):
    return any(first <= line <= last for first, last in some_ranges)


def test_all_rows():
    assert_shows(AllRows(3), [0, 1, 2], 3)
    assert_shows(AllRows(0), [], 0)


@given(ranges, st.integers(0, COUNT))
def test_folds_hide_their_lines(hidden, count):
    assert_shows(FoldedRows(count, hidden), [line for line in range(count) if not covers(hidden, line)], count)


@given(ranges, ranges)
def test_opened_gaps_add_their_lines(hidden, extra):
    expected = [line for line in range(COUNT) if covers(extra, line) or not covers(hidden, line)]
    assert_shows(RevealedRows(FoldedRows(COUNT, hidden), extra), expected, COUNT)


def test_arithmetic_holds_past_32_bits():
    rows = FoldedRows(1 << 34, np.array([(1, 1 << 33)]))
    assert rows.line_at(1) == (1 << 33) + 1
    assert rows.row_of((1 << 34) - 1) == len(rows) - 1 == (1 << 33) - 1
