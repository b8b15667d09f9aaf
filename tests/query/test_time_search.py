import pytest

from tests.merge.logs import log_of, merge_of, server_log
from viewer.index.lines import BlockCache
from viewer.query import TimeError
from viewer.query.time_search import find_time


@pytest.fixture(scope="module", params=["log", "merge"])
def document(request):
    """A line for each minute of two days, from noon."""
    minutes = range(0, 2 * 86400, 60)
    halves = server_log("a", minutes[::2]), server_log("b", minutes[1::2])
    with log_of(server_log("a", minutes)) if request.param == "log" else merge_of(*halves, block_bytes=4000) as reader:
        yield reader.read()


@pytest.mark.parametrize(
    ("text", "current", "line"),
    [
        ("14:32", 0, 152),
        ("14:32", 2000, 1440 + 152),
        ("14:31:30", 0, 152),
        ("03:00", 0, 900),
        ("2026-03-02", 0, 720),
        ("2026-03-02 14:00+02:00", 0, 1440),
        ("+5m", 10, 15),
        ("-1h", 100, 40),
        ("10m", 0, 2869),
        ("2020-01-01", 9, 0),
        ("2030-01-01", 9, 2879),
    ],
)
def test_a_time_gives_its_first_line(document, text, current, line):
    assert find_time(document, text, current) == line


@pytest.mark.parametrize("text", ["", "soon", "25:00", "+14:32"])
def test_what_is_no_time_is_refused(document, text):
    with pytest.raises(TimeError):
        find_time(document, text)


def test_a_log_without_times_says_so():
    with log_of("one\ntwo\n") as log, pytest.raises(TimeError, match="no timestamps"):
        find_time(log.read(), "12:00")


def test_a_wild_stamp_does_not_mislead():
    with log_of(server_log("a", [0, 60, 2_000_000_000, 120, 180])) as log:
        assert find_time(log.read(), "12:03") == 4


def test_only_a_few_blocks_are_read(monkeypatch):
    sizes, read = [], BlockCache.read
    with log_of(server_log("x" * 2000, range(15000))) as log:
        document = log.read()
        assert document.records.has_times
        monkeypatch.setattr(BlockCache, "read", lambda self, at, size: sizes.append(size) or read(self, at, size))
        assert find_time(document, "14:32") == 152 * 60
    assert sum(sizes) < 4 << 20 < document.size / 7
