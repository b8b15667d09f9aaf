"""What every kind of `Rows` must answer."""

from bisect import bisect_left

import pytest


def assert_shows(rows, expected, line_count):
    assert len(rows) == len(expected)
    assert [rows.line_at(row) for row in range(len(rows))] == expected
    assert rows.lines(-1, len(rows) + 1) == expected
    assert rows.lines(1, 3) == expected[1:3]
    for line in range(-1, line_count + 2):
        assert rows.row_of(line) == bisect_left(expected, line)
        assert rows.shows(line) == (line in expected)
    for row in (-1, len(rows)):
        with pytest.raises(IndexError):
            rows.line_at(row)
