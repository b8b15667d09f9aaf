"""Runs in one file, as `gh run view --log` writes them."""

import gzip
from contextlib import closing
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.source.reader import append
from tests.source.runs.run_reader import RunReader
from viewer.source import open_input
from viewer.source.runs import ranges


def line(job, text="text", mark=""):
    return f"{job}\tUNKNOWN STEP\t{mark}2030-01-01T00:00:00.0000000Z {text}\n".encode()


JOBS = {
    "test": line("test", mark="\ufeff") + b"test\tUNKNOWN STEP\ta bare line\n",
    "test (é+)": line("test (é+)") + b"a line that names no job\n" + line("test (é+)"),
    "lint": line("lint"),
}
WHOLE = b"".join(JOBS.values())


@pytest.mark.parametrize("save", [bytes, gzip.compress, lambda text: text.decode().encode("utf-16")])
def test_the_file_is_divided_and_keeps_its_text_and_numbers(write_log, open_run, save):
    run = open_run(write_log(save(WHOLE)))
    assert run.texts == JOBS
    assert [member.first_line for member in run.opened.members] == [0, 2, 5]
    assert run.opened.is_one_file


def test_the_command_above_a_copy_of_the_terminal_goes_with_the_first_job(write_log, open_run):
    assert list(open_run(write_log(b"$ gh run view --log\n" + WHOLE)).texts) == list(JOBS)


def test_a_table_with_tabs_is_one_log(write_log, open_run):
    assert list(open_run(write_log("a\tb\t2030-01-01T00:00:00Z x\nc\td\t2030-01-01T00:00:01Z y\n")).texts) == [None]


def test_a_rewritten_file_has_new_jobs(write_log, open_run):
    run = open_run(write_log(WHOLE))
    write_log(line("docs"))
    assert run.catch_up() == {"docs": line("docs")}


def test_jobs_past_the_limit_are_part_of_the_last(write_log, open_run, monkeypatch):
    monkeypatch.setattr(ranges, "MOST_JOBS", 2)
    run = open_run(write_log(WHOLE))
    assert (len(run.texts), b"".join(run.texts.values())) == (2, WHOLE)
    assert "2 jobs at most" in run.told


@given(
    st.lists(st.tuples(st.sampled_from(["a", "ab", "b"]), st.sampled_from([0, 9, 3000, 9000])), min_size=1), st.data()
)
def test_neither_appends_nor_long_lines_move_a_border(tmp_path, monkeypatch, lines, data):
    monkeypatch.setattr(ranges, "_PIECE_SIZE", 2 * ranges.LONGEST_PREFIX)
    jobs = [b"".join(line(job, "x" * size) for job, size in same) for _, same in groupby(lines, lambda pair: pair[0])]
    whole, path = b"".join(jobs), tmp_path / "run.log"
    cuts = sorted(data.draw(st.lists(st.integers(whole.index(b"\n"), len(whole)), min_size=1, max_size=5)))
    path.write_bytes(whole[: cuts[0]])
    with closing(open_input(path)) as opened:
        run = RunReader(opened)
        for start, end in zip(cuts, [*cuts[1:], len(whole)], strict=True):
            run.catch_up()
            append(path, whole[start:end])
        assert list(run.catch_up().values()) == jobs
