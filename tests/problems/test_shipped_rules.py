"""Every shipped entry is checked against its own examples."""

import re
import tomllib

import pytest

from tests.problems.logs import RULES, read
from viewer.formats.rules import shipped_files

BUILD_RULES = RULES._replace(layouts=())
PATTERN_KEYS = ("pattern", "unless", "needs", "before", "continues", "until", "ends", "resumes", "states")


def entries(kind):
    found = [entry for path in shipped_files() for entry in tomllib.loads(path.read_text("utf-8")).get(kind, [])]
    return pytest.mark.parametrize("entry", found, ids=lambda entry: entry["name"])


def problems_in(example, prefix):
    log = read("".join(f"{prefix}{line}\n" for line in example.split("\n")), rules=BUILD_RULES, format="plain")
    return [(log.problems.rule_of(found).name, found.first_line, found.end_line) for found in log.found]


@entries("rule")
def test_each_example_is_one_whole_problem_whatever_stands_around_its_lines(entry):
    assert entry["examples"]
    assert all(re.compile(entry[key]) for key in PATTERN_KEYS if key in entry)
    for prefix in ("", "2031-05-06T07:08:09.1234567Z "):
        for example in entry["examples"]:
            whole = [] if entry.get("severity") == "none" else [(entry["name"], 0, example.count("\n"))]
            assert problems_in(example, prefix) == whole, example
            if not any(trigger.endswith("\n") for trigger in entry.get("triggers", ())):
                assert problems_in(example.replace("\n", "  \n") + "  ", prefix) == whole, example
        for example in entry.get("counterexamples", []):
            assert entry["name"] not in [name for name, *_ in problems_in(example, prefix)], example


@entries("verdict")
def test_each_closing_line_is_known(entry):
    def matches(line):
        return any(trigger in line for trigger in entry["triggers"]) and re.search(entry["pattern"], line)

    assert entry["examples"]
    assert [line for line in entry["examples"] if not matches(line)] == []
    assert [line for line in entry.get("counterexamples", []) if matches(line)] == []


def test_names_are_unique():
    names = [entry.name for entry in (*RULES.rules, *RULES.endings)] + [*{each.name for each in RULES.layouts}]
    assert len(names) == len(set(names))
