"""Find the stretches of a failed log in which to look for the cause."""

from typing import NamedTuple

from viewer.diagnosis.wording import is_tally
from viewer.formats.profile import LogType
from viewer.formats.rules import Role, Rule, Severity
from viewer.problems.problem import Problem
from viewer.problems.problems import Problems
from viewer.steps import StepTree

WEAK_ROLES = (Role.GENERIC, Role.MENTION)
_MOST_FAILURES = 3
_MOST_ERRORS_AT_EACH_END = 300


class Error(NamedTuple):
    problem: Problem
    rule: Rule | None
    role: Role


class Failure(NamedTuple):
    """The output of a command that failed."""

    start: int
    stop: int
    errors: list[Error]  # with some from before `start`, which may have doomed it
    exit: Problem | None  # the runner's report of it, at `stop`


def find_failures(line_count: int, steps: StepTree, problems: Problems) -> list[Failure]:
    """One for each of the first failed steps of a job, or else one that runs to the end of the log."""
    tops = list(dict.fromkeys(steps.lineage(number)[0] for number in steps.failed()))[:_MOST_FAILURES]
    stretches = [(steps[top].line, steps[top].end_line + 1) for top in tops]
    if not tops or problems.kind is not LogType.JOB:
        # A tool such as pip explains a failed step after it has ended.
        stretches = [(steps[tops[0]].line if tops else 0, line_count)]
    return [_failure(problems, start, stop) for start, stop in stretches]


def _failure(problems: Problems, start: int, stop: int) -> Failure:
    errors = errors_between(problems, start, stop)
    earlier = [error for error in errors_between(problems, 0, start) if error.role is not Role.EXIT]
    for place, error in enumerate(errors):
        if error.role is Role.EXIT:
            return Failure(start, error.problem.line, earlier + errors[:place], error.problem)
    return Failure(start, stop, earlier + errors, None)


def errors_between(problems: Problems, start: int, stop: int) -> list[Error]:
    """Where there are very many, the first and the last of them."""
    ranks = range(problems.rank(start, Severity.ERROR), problems.rank(stop, Severity.ERROR))
    chosen = sorted({*ranks[:_MOST_ERRORS_AT_EACH_END], *ranks[-_MOST_ERRORS_AT_EACH_END:]})
    found = (problems.nth(rank, Severity.ERROR) for rank in chosen)
    return [_error(problem, problems.rule_of(problem)) for problem in found]


def _error(problem: Problem, rule: Rule | None) -> Error:
    """A line such as `Error: 3 tests failed` has the shape of an error, but only sums up."""
    role = rule.role if rule else Role.GENERIC
    return Error(problem, rule, Role.SUMMARY if role in WEAK_ROLES and is_tally(problem.text) else role)
