import json
import subprocess
import sys

import pytest

from tests.merge.logs import record, server_log
from viewer.__main__ import main


@pytest.fixture
def run(capfd, write_log, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_log(server_log("a", [0, 2, 4]), "a.log")
    write_log(record(1, "b 1", "ERROR") + "\tat B.c(B.java:1)\n" + record(3, "b 3"), "100%.log")

    def run(arguments):
        return main(arguments.split()), *capfd.readouterr()

    return run


def test_merged_lines_are_printed_unchanged(run):
    status, out, _ = run("--merge --print a.log 100%.log")
    assert (status, [line.split()[-1] for line in out.splitlines()]) == (0, ["0", "1", "B.c(B.java:1)", "2", "3", "4"])
    assert out.startswith(record(0, "a 0"))


def test_numbered_lines_name_their_file(run):
    out = run("--merge --print -n -C1 -e a.[04] a.log 100%.log")[1]
    places = [line.split(":2026")[0] for line in out.splitlines()]
    assert places == ["a.log:1", "100%.log:1", "--", "100%.log:3", "a.log:3"]


def test_counts_and_problems_are_of_the_whole_merge(run):
    assert run("--merge --count -e INFO a.log 100%.log")[:2] == (0, "4\n")
    problem = json.loads(run("--merge --problems --json a.log 100%.log")[1])
    assert (problem["file"], problem["line"], problem["end_line"]) == ("100%.log", 1, 2)


@pytest.mark.parametrize("name", ["bare.log", "absent.log"])
def test_a_log_that_cannot_be_merged_is_named(run, write_log, name):
    write_log("no\ntimes\n", "bare.log")
    status, out, err = run(f"--merge --print a.log {name}")
    assert (status, out) == (2, server_log("a", [0, 2, 4]))
    assert err.startswith(f"steplog: {name}: ")
    assert err.count("\n") == 1


def test_a_followed_merge_prints_each_line_once(run, tmp_path):
    command = [sys.executable, "-m", "viewer", "--merge", "--print", "--follow", "a.log", "100%.log"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            assert [process.stdout.readline() for _ in range(6)][-1] == record(4, "a 4")
            (tmp_path / "100%.log").write_text(record(5, "anew"))
            assert process.stdout.readline() == record(5, "anew")
            with (tmp_path / "a.log").open("a") as file:
                file.write(record(6, "a 6"))
            assert process.stdout.readline() == record(6, "a 6")
        finally:
            process.kill()


def test_the_histogram_as_json(run):
    bars = [json.loads(line) for line in run("--merge --histogram --json a.log 100%.log")[1].splitlines()]
    assert [(bar["count"], bar["errors"], bar["seconds"]) for bar in bars] == [(1, n == 1, 1) for n in range(5)]
    assert bars[0]["start"].startswith("2026-03-01T12:00:00")


def test_the_histogram_is_drawn_under_the_filter(run):
    _, row = run("--histogram --level error 100%.log")[1].splitlines()
    assert row.split()[:4] == ["2026-03-01", "12:00:01", "1", "1"]
    assert row.endswith("███")


def test_a_log_without_times_has_no_histogram(run, write_log):
    write_log("no\ntimes\n", "bare.log")
    assert run("--histogram bare.log") == (2, "", "steplog: bare.log: it has no timestamps, so it has no histogram\n")


def test_a_server_log_has_its_own_summary(run):
    assert run("--summary 100%.log")[1].startswith("**1 error in 2s**")
    activity = json.loads(run("--summary --json 100%.log")[1])["activity"]
    assert [(each["text"], each["count"]) for each in activity["commonest"]] == [("b 1", 1)]
