"""Read from a log's last lines whether its build passed."""

from itertools import islice
from typing import NamedTuple

from viewer.index import Lines
from viewer.problems.failures import errors_between
from viewer.problems.output import bodies_before, says_failed
from viewer.problems.problem import Severity
from viewer.problems.problems import Kind, Problems
from viewer.problems.rule import Ending, Role, Verdict
from viewer.steps import StepTree
from viewer.text.patterns import compiled

# How far from the end each kind of evidence may lie, in lines that are not blank.
_JOB_REACH = 100
_TOOL_REACH = 8
_CERTAIN_ERROR_REACH = 25
_FAILED_WORD_REACH = 12
_ERROR_REACH = 4
_WEAK_ROLES = (Role.GENERIC, Role.MENTION)


class _Seen(NamedTuple):
    ending: Ending
    line: int
    distance: int


def read_verdict(lines: Lines, steps: StepTree, problems: Problems, is_growing: bool) -> Verdict:
    if problems.kind is Kind.QUOTED:
        return Verdict.UNKNOWN
    tail = list(islice(bodies_before(lines, len(lines)), _JOB_REACH))
    seen = [
        _Seen(ending, line, distance)
        for distance, (line, body) in enumerate(tail)
        for ending in problems.rules.endings
        if any(trigger in body for trigger in ending.triggers)
        and compiled(ending.pattern).search(body)
        and not (ending.unless and compiled(ending.unless).search(lines.text(line)))
    ]
    if job := next((each for each in seen if each.ending.is_job and _is_closing(each, steps)), None):
        if job.ending.verdict is not Verdict.UNKNOWN:
            return job.ending.verdict
        return Verdict.FAILED if steps.failed() else Verdict.PASSED
    if is_growing:
        return Verdict.UNKNOWN
    if problems.kind is Kind.JOB and (steps.failed() or _broke_off_failing(lines, steps, problems, tail)):
        return Verdict.FAILED
    return _tools_verdict(problems, [line for line, _ in tail], [each for each in seen if not each.ending.is_job])


def _is_closing(seen: _Seen, steps: StepTree) -> bool:
    """A job that went on to further steps only quoted the line, as when it printed another job's log."""
    return seen.ending.verdict is not Verdict.PASSED or not len(steps) or steps.lines[-1] <= seen.line


def _broke_off_failing(lines: Lines, steps: StepTree, problems: Problems, tail: list[tuple[int, str]]) -> bool:
    """A script that exits its shell can take the runner's closing lines with it."""
    if any(says_failed(body) for _, body in tail[:_FAILED_WORD_REACH]):
        return True
    last_step = steps.path(len(lines) - 1)[:1]
    errors = errors_between(problems, steps[last_step[0]].line, len(lines)) if last_step else []
    return any(error.role is Role.TEST for error in errors)


def _tools_verdict(problems: Problems, tail: list[int], seen: list[_Seen]) -> Verdict:
    """Where no runner closed the log, the last word of its tools decides."""
    last = seen[0] if seen else None
    if last and last.ending.verdict is Verdict.FAILED:
        return Verdict.FAILED
    passed_at = next((each.line for each in seen if each.ending.verdict is Verdict.PASSED), -1)
    if not problems.is_server_log and _ends_in_error(problems, tail, after=passed_at):
        return Verdict.FAILED
    if last and last.distance < _TOOL_REACH and problems.kind is not Kind.JOB:
        return last.ending.verdict
    return Verdict.UNKNOWN


def _ends_in_error(problems: Problems, tail: list[int], after: int) -> bool:
    if not tail:
        return False
    for error in problems.between(max(after + 1, tail[:_CERTAIN_ERROR_REACH][-1]), tail[0] + 1, Severity.ERROR):
        rule = problems.rule_of(error)
        if error.end_line >= tail[:_ERROR_REACH][-1] or (rule and rule.role not in _WEAK_ROLES):
            return True
    return False
