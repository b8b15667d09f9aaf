"""Read what a command printed last, for when no rule explains its failure."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

from viewer.diagnosis.wording import Wording, blames_warnings, is_aside, may_mark_a_test, opens_usage, wording_of
from viewer.formats.rules import Rules, Severity
from viewer.index import Lines
from viewer.problems.problem import Problem, statement
from viewer.problems.problems import Problems
from viewer.problems.rule_matcher import RuleMatcher
from viewer.text.patterns import compiled
from viewer.text.prefixes import body, unlabelled

_MOST_LINES = 5000
_LINES_AT_ONCE = 100
_LONGEST_BODY = 1000
_LONGEST_ECHO = 2000
_COMPLAINT_REACH = 200
_MOST_COMPLAINTS = 100
_BLAME_REACH = 25
_RUN_GAP = 2
_MOST_LINES_PER_OPTION = 4  # with more, other output has followed the help

_DIFF_HEADER = r"diff -\S+ \S+ \S|--- \S+(\t|$)"
_DIFF_LINE = r"[ +\\-]|@@ |index \w+\.\.|(new|deleted) file mode "


class Said(NamedTuple):
    problem: Problem
    wording: Wording | None
    distance: int  # the lines of output after it


class LastOutput(NamedTuple):
    complaints: list[Said]  # the first line of each run worded like a failure, at the distance of its last
    last: Said | None


def bodies_before(lines: Lines, stop: int, start: int = 0) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, the nearest first, as far as a bounded search finds them."""
    start = max(start, stop - _MOST_LINES)
    for end in range(stop, start, -_LINES_AT_ONCE):
        first = max(start, end - _LINES_AT_ONCE)
        bodies = map(_body, lines.texts(first, end))
        yield from ((line, text) for line, text in reversed(list(enumerate(bodies, first))) if text.strip())


def bodies_from(lines: Lines, start: int, stop: int) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, in order."""
    return ((line, text) for line, text in enumerate(map(_body, lines.texts(start, stop)), start) if text.strip())


def last_output(lines: Lines, problems: Problems, start: int, stop: int) -> LastOutput:
    """Among the lines from `start` up to `stop` that belong to no error."""
    boundary = problems.rules.boundary
    complaints: list[Said] = []
    last = None
    distance = -1
    options = 0  # lines that explain one, as in a tool's help
    for line, whole in bodies_before(lines, stop, start):
        # A test runner goes on long after a failure, so its marks are looked for further up than other words.
        if distance >= _COMPLAINT_REACH and not may_mark_a_test(whole):
            distance += 1
            continue
        text = unlabelled(whole)
        if boundary.match(whole) or is_aside(text) or problems.at(line, Severity.ERROR):
            continue
        if options * _MOST_LINES_PER_OPTION > distance and opens_usage(text):
            # A tool's help is full of words such as "error". Its complaint, if it has one, comes before.
            complaints, options, distance = [], 0, -1
            last = Said(_problem(line, whole), None, 0)
            continue
        distance += 1
        options += text.lstrip().startswith("-")
        said = Said(_problem(line, whole), wording_of(text), distance)
        last = last or said
        if said.wording not in (None, Wording.ALL_CLEAR):
            later = complaints[-1] if complaints else None
            if later and later.wording is said.wording and later.problem.line - line <= _RUN_GAP:
                said = said._replace(distance=complaints.pop().distance)
            complaints.append(said)
            if len(complaints) == _MOST_COMPLAINTS:
                break
    return LastOutput(complaints, last)


def closing_diff(lines: Lines, problems: Problems, start: int, stop: int) -> Problem | None:
    """The header of a diff with which the output ends, as when a check finds that generated files are stale."""
    header = None
    for line, text in bodies_before(lines, stop, start):
        if compiled(_DIFF_HEADER).match(text):
            header = _problem(line, text)
        elif not (compiled(_DIFF_LINE).match(text) or is_aside(text) or problems.rules.boundary.match(text)):
            break
    return None if header is None or problems.at(header.line, Severity.ERROR) else header


def fatal_warning(lines: Lines, problems: Problems, start: int, stop: int) -> Problem | None:
    """The last warning, where the output ends by saying that warnings are errors."""
    for line, text in islice(bodies_before(lines, stop, start), _BLAME_REACH):
        if blames_warnings(text):
            rank = problems.rank(line, Severity.WARNING)
            return problems.nth(rank - 1, Severity.WARNING) if rank > problems.rank(start, Severity.WARNING) else None
    return None


def after_echo(lines: Lines, rules: Rules, start: int, stop: int) -> int:
    """Where the last command's own output starts, behind the script that the runner echoed for it."""
    echoes = [rule for rule in rules.rules if rule.severity is None and rule.ends and rule.states]
    first = next((text for _, text in bodies_from(lines, start, min(stop, start + 1))), "")
    for line, text in chain(bodies_before(lines, stop, start), [(start, first)]):
        for rule in echoes:
            if any(trigger in text for trigger in rule.triggers) and compiled(rule.pattern).search(text):
                below = map(_body, lines.texts(line + 1, min(stop, line + _LONGEST_ECHO)))
                if extent := RuleMatcher(rules, rules.rules.index(rule)).extent_below(text, below):
                    return line + extent[1] + 1
    return start


def _body(text: str) -> str:
    return body(text[:_LONGEST_BODY])


def _problem(line: int, text: str) -> Problem:
    return Problem(line, line, line, Severity.ERROR, statement(text))
