"""Whatever a log or a user's file holds, nothing but a clear message comes of it."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from viewer.log import Log
from viewer.problems import load_rules
from viewer.query.histogram import histogram
from viewer.query.kinds import find_kinds
from viewer.source import SourceOptions, source_from_bytes
from viewer.steps import load_dialects
from viewer.support.datafile import load_table
from viewer.support.folders import resource_folder
from viewer.text.timestamps import find_stamp

EXAMPLES = [
    example
    for path in sorted(resource_folder().glob("[dlr]*/*.toml"))
    for kind in ("marker", "rule", "verdict", "layout")
    for table in load_table(path).tables(kind)
    for example in table.strings("examples")
]
ODDITIES = [
    *(
        "\n",
        "\n",
        "\n",
        "\r",
        "\t",
        " ",
        "\x00",
        "\x08",
        "\ufeff",
        "\x1b",
        "\x1b[",
        "\x1b[38;5;",
        "\x1b]8;;",
        "\x1b[2K",
        "^[[",
    ),
    *(
        "2030-01-01T00:00:00.0000000Z ",
        "9999-99-99 99:99:99 ",
        "[ 12s] ",
        "Jan 32 25:00:00 ",
        "9" * 400,
        "٣",
        "²",
        "{0}",
        "%",
    ),
]
VALUES = [
    '""',
    "'('",
    "'a*'",
    "'(?P<title>)'",
    "'(?P<level>)'",
    "'{'",
    "-1",
    "99999999999",
    "1.5",
    "true",
    "[]",
    "[1]",
    "{}",
]


@st.composite
def mangled_logs(draw):
    text = "".join(draw(st.lists(st.sampled_from(EXAMPLES) | st.sampled_from(ODDITIES), max_size=30)))
    for place, oddity in draw(st.lists(st.tuples(st.integers(0, len(text)), st.sampled_from(ODDITIES)), max_size=5)):
        text = text[:place] + oddity + text[place:]
    return text.encode() + draw(st.binary(max_size=3))


def read_everything(data, format=None):
    with Log(source_from_bytes(data, SourceOptions(allow_binary=True)), format) as log:
        snapshot = log.read()
        for text in snapshot.lines.texts():
            find_stamp(text)
            snapshot.steps.syntax_spans(text)
        assert snapshot.report("log").endswith("\n")
        assert all(record.line <= record.end_line < len(snapshot.lines) for record in snapshot.records)
        assert sum(kind.count for kind in find_kinds(snapshot)) == len(snapshot.lines)
        assert sum(bar.records for bar in histogram(snapshot.records).bars()) <= len(snapshot.lines)
        for step in snapshot.steps:
            assert 0 <= step.line <= step.end_line < len(snapshot.lines)
        for problem in snapshot.problems.between(0, len(snapshot.lines)):
            assert 0 <= problem.first_line <= problem.line <= problem.end_line < len(snapshot.lines)


@settings(max_examples=250)
@given(mangled_logs(), st.sampled_from([None, "github", "travis"]))
def test_any_log(data, format):
    read_everything(data, format)


def first_table(shipped):
    head, *tables = re.split(r"(?m)^(?=\[\[)", (resource_folder() / shipped).read_text(encoding="utf-8"))
    return head + tables[0]


USERS_FILES = {name: first_table(name) for name in ("dialects/gitlab.toml", "rules/verdicts.toml", "rules/python.toml")}
USERS_FILES["rules/layout.toml"] = """version = 1
[[layout]]
name = "mine"
syntax = "text"
pattern = '(?P<level>ERROR) (?P<message>.*)'
error = "ERROR"
scale = "http"
"""


@pytest.mark.parametrize("name", USERS_FILES)
def test_any_value_under_any_key_of_a_users_file(home, name):
    original, path = USERS_FILES[name], home / "config" / name
    path.parent.mkdir(parents=True)
    log = "\n".join(["ERROR x", *EXAMPLES[::20], "section_start:1900000000:after_script\rTitle"]).encode()
    faults = 0
    for entry in re.finditer(r"(?m)^\w+ = (.*[^\[\s'])'*$", original):
        for value in VALUES:
            path.write_text(original[: entry.start(1)] + value + original[entry.end() :], encoding="utf-8")
            if found := [*load_dialects().faults, *load_rules().faults]:
                assert str(path) in found[0]
                faults += 1
            elif not entry[0].startswith("trigger"):  # each new set of triggers takes 0.3 s to compile
                read_everything(log)
    assert faults
