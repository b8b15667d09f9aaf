"""Read what a command printed last, for when no rule explains its failure."""

from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from viewer.index import Lines
from viewer.problems.extent import extent_below
from viewer.problems.problem import Problem, Severity, statement
from viewer.problems.problems import Problems
from viewer.problems.rule import Rules
from viewer.text.patterns import compiled
from viewer.text.prefixes import body

_MOST_LINES = 5000
_LINES_AT_ONCE = 100
_LONGEST_BODY = 1000
_LONGEST_HEADER = 500
_COMPLAINT_REACH = 40
_RUN_GAP = 2

# Words decide nothing elsewhere. Here the command is known to have failed, so they choose among its last lines.
_COMPLAINT = (
    r"(?i)(?<![\w/.=-])(errors?|fail(s|ed|ures?|ing)?|fatal|cannot|can't|couldn't|could not|unable to|not found"
    r"|no such|invalid|illegal|missing|denied|unexpected|undefined|unknown|unrecognized|unsupported|exceeded|timed out"
    r"|(does|did|is|was|are) ?n[o']t|not (defined|allowed|supported|met|match)|aborted|exception|mismatch|expected"
    r"|refused|forbidden|broken|violations?|incorrect|must be|should be)(?![\w/=-]|\.\w)"
)
_FAILED = r"(?i)(?<![\w/.=-])fail(ed|ure)(?![\w/=-]|\.\w)"
_ALL_CLEAR = r"(?i)\b(0|no|without) (errors?|fail)|(errors?|failed|failures?)\W+0\b|^\s*(ok|pass(ed)?|[✓✔√])\s"
_NO_OUTPUT = (
    r"\W*$|\s*\$ |\++ ?(exit|set|return|local|echo|\w+=)|\s*(at|from) \S+[:(]|(##)?\[command\]"
    r"|\S*make(\[\d+\])?: (Leaving|Entering)"
    r"|(real|user|sys)\s+\d|exit (status|code) \d|info Visit |Cleaning up |Uploading artifacts"
)


class LastOutput(NamedTuple):
    complaints: list[tuple[Problem, int]]  # the first line of each run worded like a failure, and the output after it
    last: Problem | None


def bodies_before(lines: Lines, stop: int, start: int = 0) -> Iterator[tuple[int, str]]:
    """The lines that are not blank, the nearest first, as far as a bounded search finds them."""
    start = max(start, stop - _MOST_LINES)
    for end in range(stop, start, -_LINES_AT_ONCE):
        first = max(start, end - _LINES_AT_ONCE)
        bodies = [body(text[:_LONGEST_BODY]) for text in lines.texts(first, end)]
        yield from ((line, text) for line, text in reversed(list(enumerate(bodies, first))) if text.strip())


def last_output(lines: Lines, problems: Problems, start: int, stop: int) -> LastOutput:
    """Among the lines from `start` up to `stop` that belong to no error."""
    boundary = problems.rules.boundary
    output = (
        (line, text)
        for line, text in bodies_before(lines, stop, _after_header(lines, problems.rules, start, stop))
        if not boundary.match(text)
        and not compiled(_NO_OUTPUT).match(text)
        and not any(problems.between(line, line + 1, Severity.ERROR))
    )
    last = list(islice(output, _COMPLAINT_REACH))
    complaints: list[tuple[Problem, int]] = []
    for distance, (line, text) in enumerate(last):
        if _is_complaint(text) and not text.startswith("+"):
            is_same_run = bool(complaints) and complaints[-1][0].line - line <= _RUN_GAP
            complaints.append((_problem(line, text), complaints.pop()[1] if is_same_run else distance))
    return LastOutput(complaints, _problem(*last[0]) if last else None)


def _after_header(lines: Lines, rules: Rules, start: int, stop: int) -> int:
    """Skip the script that a runner echoes at the start of a step."""
    bodies = map(body, lines.texts(start, min(stop, start + _LONGEST_HEADER)))
    first = next(bodies, "")
    for rule in rules.rules:
        if rule.severity is None and rule.ends and compiled(rule.pattern).search(first):
            extent = extent_below(rule, first, bodies, rules.boundary)
            return start + (extent.last if extent else 0)
    return start


def says_failed(text: str) -> bool:
    return bool(compiled(_FAILED).search(text)) and not compiled(_ALL_CLEAR).search(text)


def _is_complaint(text: str) -> bool:
    return bool(compiled(_COMPLAINT).search(text)) and not compiled(_ALL_CLEAR).search(text)


def _problem(line: int, text: str) -> Problem:
    return Problem(line, line, line, Severity.ERROR, statement(text))
