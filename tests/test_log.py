import re
import subprocess
import sys

from viewer.log import Log
from viewer.problems import collector
from viewer.steps import collector as step_finder
from viewer.support.folders import resource_folder

ROOT = resource_folder().parent


def test_the_manuals_example_works():
    example = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.DOTALL)[1]
    command = [sys.executable, "-X", "utf8", "-c", example, resource_folder() / "demo" / "failed-build.log"]
    verdict, cause, slow, found = subprocess.check_output(command, encoding="utf-8").splitlines()
    assert (verdict, slow) == ("failed", "slow: Run cmake --build build --parallel 4")
    assert "has no member named" in cause
    assert found.endswith("exit code 1.")


def test_the_manuals_example_of_a_comparison_works(write_log):
    example = re.findall(r"```python\n(.*?)```", (ROOT / "docs" / "python.md").read_text(encoding="utf-8"), re.DOTALL)[
        1
    ]
    logs = write_log("compiling\na.c:1:1: error: no\n"), write_log("compiling\n", "passed.log")
    printed = subprocess.check_output([sys.executable, "-c", example, *logs], encoding="utf-8")
    assert printed.splitlines() == ["None 2 a.c:1:1: error: no", "[('error', 1)]"]


def test_reading_again_takes_in_what_was_appended_and_leaves_a_snapshot_as_it_was(write_log):
    path = write_log("::group::a\n")
    with Log.open(path) as log:
        first, revision = log.read(), log.revision
        log.advance()
        assert log.revision == revision
        with path.open("a") as file:
            file.write("a.c:1:1: error: no\n")
        second = log.read()
        assert log.revision != revision
    assert [(len(each.lines), each.steps[0].end_line, each.problems.count()) for each in (first, second)] == [
        (1, 0, 0),
        (2, 1, 1),
    ]


def test_the_links_of_the_manual_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
            linked = page.parent / target if target else page
            assert linked.exists(), (page.name, target)
            if anchor:
                headings = re.findall(r"(?m)^#+ (.*)", linked.read_text(encoding="utf-8"))
                assert anchor in [re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings], (
                    page.name
                )


def test_the_limit_on_problems_is_told(write_log, monkeypatch):
    monkeypatch.setattr(collector, "MAX_EXAMINED_LINES", 60_000)
    with Log.open(write_log("a.c:1:1: error: no\n" * 120_000)) as log:
        snapshot = log.read()
    count = snapshot.problems.count()
    assert 0 < count <= 60_000
    assert f"not looked for after line {count:,}" in snapshot.notices[0].text


def test_a_job_with_steps_past_the_limit_is_not_called_passed(write_log, monkeypatch):
    monkeypatch.setattr(step_finder, "MAX_STEPS", 2)
    with Log.open(write_log("##[group]Run a/b@v1\n##[endgroup]\n" * 3 + "Cleaning up orphan processes\n")) as log:
        assert log.read().diagnose().verdict == "unknown"


def test_no_step_runs_on_once_a_followed_job_has_ended(write_log):
    lines = (resource_folder() / "demo" / "failed-build.log").read_bytes().splitlines(keepends=True)
    path = write_log(b"".join(lines[:100]))
    is_running = []
    with Log.open(path) as log:
        log.advance()
        for more in (b"".join(lines[100:200]), b"".join(lines[200:])):
            with path.open("ab") as file:
                file.write(more)
            log.advance()
            snapshot = log.snapshot()
            assert snapshot.is_growing
            is_running.append(any(step.status == "running" for step in snapshot.steps))
    assert is_running == [True, False]
