import pytest

from viewer.text.diffs import REACH_LINES, QuotedDiffs

# Each line, and whether it is coloured as a diff's.
LOG = [
    ("+ git diff --exit-code", False),
    ("+++ dirname x", False),
    ("diff --git a/x b/x", True),
    ("--- a/x", True),
    ("+++ b/x", True),
    ("@@ -1,3 +1,4 @@ def f():", True),
    (" same", False),
    ("", False),
    ("-old", True),
    ("\\ No newline at end of file", False),
    ("+new", True),
    ("+ indented", True),
    ("+ exit 1", False),
    ("-- Configuring done", False),
    ("@@ -5,9 +6,9 @@", True),
    ("the hunk is cut short", False),
    ("- a list", False),
]


@pytest.mark.parametrize("prefix", ["", "2031-05-06T07:08:09.1234567Z ", "#7 1.234 "])
@pytest.mark.parametrize("direction", [1, -1])
def test_a_hunk_takes_just_as_many_lines_as_its_header_says(prefix, direction):
    texts = [prefix + text for text, _ in LOG]
    diffs = QuotedDiffs(texts.__getitem__)
    found = {line: diffs.holds(line, texts[line]) for line in range(len(texts))[::direction]}
    assert found == {line: expected for line, (_, expected) in enumerate(LOG)}


def test_a_screen_of_endless_traces_costs_one_look_back():
    read = []
    diffs = QuotedDiffs(lambda line: read.append(line) or "+ true")
    assert not any(diffs.holds(line, "+ true") for line in range(10_000, 10_050))
    assert len(read) < REACH_LINES + 50
