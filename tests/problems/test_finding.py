import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.growing import TINY
from tests.problems.logs import RULES, read
from viewer.index import Limits
from viewer.problems import Problem, Severity

STAMP = "2031-05-06T07:08:09.1234567Z "
TRACEBACK = 'Traceback (most recent call last):\n  File "a.py", line 3, in f\n    g()\nValueError: x\n'
DIAGNOSTIC = "a.c: In function 'f':\na.c:3:7: error: no type\n    3 |   foo x;\n      |   ^~~\n"
WARNING = "b.c:1:1: warning: unused\n"


def spans(log):
    return [(problem.first_line, problem.line, problem.end_line) for problem in log.found]


@pytest.mark.parametrize(
    "line",
    [
        "gcc -Werror=format-security -c a.c",
        "Installing libgpg-error-1.47",
        "copying error_codes.h -> build/errors/",
        "warning about overriding nothing",
        "0 errors, 0 warnings",
        "  continue_on_error: false",
        "test_error_handling ... ok",
        "go: downloading example.org/xerrors v1.0.0",
        '+ echo "fatal: no input"',
        "$ grep 'Segmentation fault' out.txt || echo 'Segmentation fault (core dumped)'",
    ],
)
def test_words_and_echoed_commands_are_no_problems(line):
    assert read(f"{line}\n").found == []


@pytest.mark.parametrize("prefix", ["", STAMP, "[10:00:00] ", "#7 1.234 ", "[  12s] "])
@pytest.mark.parametrize(
    "text", [TRACEBACK, "FAILED t.py::x\n", "b.c:(.text+0x5): undefined reference to `f'\n", "Segmentation fault\n"]
)
def test_one_problem_is_one_stop(text, prefix):
    log = read("".join(prefix + line for line in f"start\n{text}end\n".splitlines(keepends=True)))
    assert [(each.first_line, each.end_line, each.severity) for each in log.found] == [
        (1, text.count("\n"), Severity.ERROR)
    ]


def test_a_traceback_is_stated_by_its_exception():
    assert read(TRACEBACK).found == [Problem(3, 0, 3, Severity.ERROR, "ValueError: x")]


def test_rules_see_visible_text():
    log = read("10%\r\x1b[1ma.c:1:1: \x1b[31mer\x1b[1mror:\x1b[0m bad\r\nerror: overdrawn\rall is well\n")
    assert log.found == [Problem(0, 0, 0, Severity.ERROR, "a.c:1:1: error: bad")]


def test_a_github_steps_echoed_script_is_quiet_but_a_scripts_own_group_is_not():
    header = ["##[group]Run make", "error: echoed", "shell: /bin/bash", "##[endgroup]"]
    own_group = ["##[group]Run the tests", "error: real", "##[endgroup]"]
    log = read("".join(f"{STAMP}{line}\n" for line in header + own_group))
    assert [problem.text for problem in log.found] == ["error: real"]


def test_a_problem_stops_at_the_runners_own_line():
    log = read('____ test_a ____\nE   assert 0\nThe command "pytest" exited with 1.\n')
    assert spans(log) == [(0, 1, 1), (2, 2, 2)]


def test_a_diff_has_no_problems():
    assert read("diff --git a/x b/x\n--- a/x\n+++ b/x\n@@ -1 +1 @@\n a.c:1:1: error: quoted\n").found == []


def test_a_giant_line_gives_a_short_text():
    (problem,) = read("error: " + "x" * 3_000_000).found
    assert len(problem.text) == 500


BUILD_PIECES = [TRACEBACK, DIAGNOSTIC, WARNING, "plain\n", "\n", "  indented\n", "npm error x\n", "CMake Warning:\n"]
SERVER_PIECES = [
    *(f"2031-05-06 07:08:09,000 {level:5} [main] said\n" for level in ("INFO", "WARN", "ERROR")),
    "2031-05-06 07:08:09 ERROR in another column\n",
    "\tat a.B.f(B.java:1)     ERROR in the level's column\n",
    TRACEBACK,
    "\n",
]


@pytest.mark.parametrize(("head", "pieces"), [("start\n" * 20, BUILD_PIECES), (SERVER_PIECES[0] * 3, SERVER_PIECES)])
@settings(max_examples=40)
@given(data=st.data())
def test_problems_depend_neither_on_blocks_nor_on_growth(head, pieces, data):
    text = head + "".join(data.draw(st.lists(st.sampled_from(pieces), max_size=12)))
    cuts = data.draw(st.lists(st.integers(len(head), len(text)), max_size=3))
    whole = read(text, limits=Limits(head_bytes=len(head)))
    for is_ahead in (False, True):
        assert read(text, cuts, TINY._replace(head_bytes=len(head)), is_ahead=is_ahead).found == whole.found
    assert all(one.end_line < next_one.first_line for one, next_one in zip(whole.found, whole.found[1:], strict=False))


def test_a_problem_whose_last_line_never_comes_gives_way_to_the_next():
    assert spans(read("WARNING: DATA RACE\nRead at 0x1\nWARNING: DATA RACE\n==========\n")) == [(0, 0, 0), (2, 2, 3)]


HEADER_LINES = [
    "##[group]Run make\nshell: /bin/sh\n",
    "##[group]Run make\n",
    "##[group]Run x: undefined reference to `f'\n",
    "##[endgroup]\n",
    "a.o: in function `g':\n",
    "error: echoed, or real\n",
    "plain\n",
]
# A rule that may resume is read at every match, and this one never does resume.
EAGER_RULES = RULES._replace(
    rules=tuple(rule._replace(resumes="(?!)") if rule.name == "github-step-header" else rule for rule in RULES.rules)
)


@settings(max_examples=150)
@given(st.lists(st.sampled_from(HEADER_LINES), max_size=12))
def test_passing_over_headers_in_a_row_changes_no_problem(lines):
    text = "".join(lines)
    assert read(text).found == read(text, rules=EAGER_RULES).found
