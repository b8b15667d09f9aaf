import sys
from unittest.mock import patch

import pytest

from tests.merge.logs import messages, record, server_log
from viewer.merge import open_merge
from viewer.merge.plan import Plan
from viewer.source import SourceChangedError


@pytest.fixture
def paths(write_log):
    return [write_log(server_log("a", [0, 2]), "a.log"), write_log(server_log("b", [1]), "b.log")]


def append(path, text):
    with path.open("a", newline="") as file:
        file.write(text)


def caught_up(merge):
    while merge.advance():
        pass
    return merge.snapshot()


def test_new_lines_are_merged_and_those_that_are_placed_stay(paths):
    with open_merge(paths) as merge:
        before = caught_up(merge)
        append(paths[0], server_log("a", [4]))
        append(paths[1], record(3, "b 3", "ERROR"))
        assert caught_up(merge).lines.block_count == 1
        append(paths[1], server_log("b", [3]))
        after = caught_up(merge)
        assert messages(after) == ["a 0", "b 1", "a 2", "b 3", "a 4", "b 3"]
        assert after.lines.generation == before.lines.generation
        assert (len(before.lines), before.problems.count(), after.problems.nth(0).line) == (3, 0, 3)


def test_a_line_is_never_split_where_its_writer_paused(paths):
    append(paths[1], record(3, "b 3")[:-2])
    with open_merge(paths) as merge:
        caught_up(merge)
        append(paths[1], "3\n" + record(5, "b 5")[:-2])
        append(paths[0], server_log("a", [4]))
        assert messages(caught_up(merge)) == ["a 0", "b 1", "a 2", "b 3", "a 4"]
        append(paths[1], "5\n")
        assert messages(caught_up(merge))[5:] == ["b 5"]


@pytest.mark.parametrize(("never_repeats", "expected"), [(False, ["b 1", "other 7"]), (True, ["other 7"])])
def test_a_log_that_is_rewritten_starts_the_merge_again(paths, never_repeats, expected):
    with open_merge(paths, never_repeats=never_repeats) as merge:
        caught_up(merge)
        paths[0].write_text(server_log("other", [7]))
        assert messages(caught_up(merge)) == expected


def test_an_old_plan_is_never_given_new_logs(paths):
    with open_merge(paths) as merge:
        caught_up(merge)
        paths[1].write_text("")
        with patch.object(Plan, "holds_for", side_effect=SourceChangedError("the other log was cut just then")):
            merge.advance()
        with pytest.raises(SourceChangedError):
            messages(merge.snapshot())
        assert messages(caught_up(merge)) == ["a 0", "a 2"]


def test_a_log_that_starts_empty_joins_in(paths):
    paths[1].write_text("")
    with open_merge(paths) as merge:
        assert not caught_up(merge).notices
        append(paths[1], server_log("b", [3]))
        assert messages(caught_up(merge)) == ["a 0", "a 2", "b 3"]


@pytest.mark.skipif(sys.platform == "win32", reason="an open file keeps its name there")
def test_a_log_that_vanishes_is_named_and_the_rest_go_on(paths):
    with open_merge(paths) as merge:
        caught_up(merge)
        paths[1].unlink()
        append(paths[0], server_log("a", [4]))
        while not (merged := caught_up(merge)).notices:
            pass
        assert merged.notices[0].text.startswith(str(paths[1]))
        assert messages(merged) == ["a 0", "b 1", "a 2", "a 4"]
