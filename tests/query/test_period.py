import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.growing import TINY
from tests.query.searching import grep, shown
from viewer.index import Limits
from viewer.query import Filter, Search, TimeError
from viewer.text.timestamps import find_stamp

LOG = """\
a banner without a time
2026-03-01 09:59:59,999 INFO early
2026-03-01 10:00:00,000 ERROR failed
    at first.frame
    at second.frame
2026-03-01 10:05:30,500 INFO later
2026-03-01 23:59:00,000 INFO late
2026-03-02 00:01:00,000 INFO tomorrow
"""


@pytest.mark.parametrize(
    ("since", "until", "expected"),
    [
        ("2026-03-01 10:00:00", None, [2, 3, 4, 5, 6, 7]),
        (None, "2026-03-01T10:00:00", [1, 2, 3, 4]),
        ("2026-03-01 10:00:00.001", "2026/3/1 10:05", [5]),
        ("10:05:30.5", "10:05:30.5", [5]),
        (None, "2026-03-01", [1, 2, 3, 4, 5, 6]),
        ("2026-03-02", None, [7]),
        ("9:59", "10:00", [1, 2, 3, 4]),
        ("23:00", "01:00", [6, 7]),
        ("2026-03-01T12:05+02:00", "2026-03-01 11:00Z", [5]),
        ("2026-03-02", "2026-03-01", []),
    ],
)
def test_a_period_keeps_whole_records(since, until, expected):
    assert shown(LOG, Filter(since=since, until=until)) == expected
    assert shown(LOG, Filter(since=since, until=until), limits=Limits()) == expected


def test_a_period_and_a_pattern_both_apply():
    assert shown(LOG, grep("(?=first|early|later)", since="10:00")) == [3, 5]


def test_a_time_without_a_zone_is_the_time_as_written():
    data = "2026-03-01T10:00:00+02:00 a\n2026-03-01T12:00:00+02:00 b\n"
    assert shown(data, Filter(since="2026-03-01 11:00")) == [1]
    assert shown(data, Filter(until="09:00Z")) == [0]


@pytest.mark.parametrize("day", ["Mar  1 ", ""])
def test_what_a_stamp_leaves_out_is_not_compared(day):
    assert shown(f"{day}10:00:00 a\n{day}12:00:00 b\n", Filter(since="2026-03-01 11:00")) == [1]


@pytest.mark.parametrize("text", ["", "yesterday", "10", "25:00", "2026-02-30", "2026-03-01 10", "10:00\x1b[2J"])
def test_anything_else_is_refused(text):
    with pytest.raises(TimeError, match="is not a time: ") as raised:
        Search(Filter(until=text))
    assert str(raised.value).isprintable()


FORMS = [
    "2026-03-01T{}.25Z x",
    "2026-03-01 {}",
    "2026-03-01 {} x",
    "2026-03-01 {} +0100 x",
    "[2026-03-01 {}] é",
    "é\tb\t2026-03-01 {} x",
    "x",
]
stamped = st.builds(str.format, st.sampled_from(FORMS), st.times().map(lambda time: f"{time:%H:%M:%S}"))


@given(st.lists(stamped, min_size=1, max_size=60), st.sampled_from([TINY, Limits()]))
def test_a_block_reads_as_each_of_its_lines_does(texts, limits):
    expected, is_inside = [], False
    for line, text in enumerate(texts):
        if stamp := find_stamp(text):
            is_inside = 6 * 3600 + 30 <= stamp.seconds % 86400 < 15 * 3600 + 60
        expected += [line] * is_inside
    assert shown("\n".join(texts), Filter(since="06:00:30Z", until="15:00Z"), limits=limits) == expected
