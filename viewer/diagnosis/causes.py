"""Rank what may have made a build fail."""

import math
import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from viewer.diagnosis.failures import Error, Failure, find_failures
from viewer.diagnosis.output import bodies_from, closing_diff, fatal_warning, last_output
from viewer.diagnosis.wording import Wording, marks_a_pass, retries
from viewer.formats.rules import Role
from viewer.index import Lines
from viewer.problems.problem import Problem
from viewer.problems.problems import Problems
from viewer.steps import Status, StepTree

MOST_CAUSES = 3

# A suspect's points, and how many it loses for each doubling of the other output between it and the failure.
# A build seldom survives a failed test, however long ago, but often a stray "error:".
_WORTH = {
    Role.TEST: (13, 0.1),
    Role.FATAL: (13, 1.0),
    Role.DIAGNOSTIC: (12, 0.8),
    Role.MENTION: (9, 0.5),
    Role.GENERIC: (8, 1.2),
    Role.SUMMARY: (2, 1.0),
}
_WRAPPER_WORTH = (4.5, 1.0)
# Likewise for output that no rule knows.
_WORDING_WORTH: dict[Wording | None, tuple[float, float]] = {
    Wording.FAILED_TEST: (7, 0.5),
    Wording.FINDING: (7, 1.0),
    Wording.COMPLAINT: (5, 1.0),
    Wording.TALLY: (2, 1.0),
}
_LAST_OUTPUT_WORTH = 3
_IDLE_LAST_OUTPUT_WORTH = 1  # where it only counts the failures, or says that all is well
_FATAL_WARNING_WORTH = 10
_DIFF_WORTH = 7.5
_KILLED_WORTH = 9
_EXIT_WORTH = -5
_SURVIVED_COST = 5
_INNER_SURVIVED_COST = 2  # steps inside a command are often only presumed to have passed
_WENT_ON_COST = 4
_KNOWN_COST = 4
_REPEAT_COST = 3  # for an error like an earlier one
_LATER_FAILURE_COST = 4
_WIDEST_LEAD = 7  # a suspect further behind the best is not worth showing
_AFTERMATH_SHARE = 0.125  # of the output after a tool has given up, this much counts as distance
_SERIES_GAP = 200  # errors of one rule that lie no further apart are one series, as all failed tests are
_GENERIC_SERIES_GAP = 10  # errors of no known tool have little in common but being close
_HEADING_GAP = 5
_RETRY_REACH = 3
_PASS_REACH = 30
_NEAR_LINES = 3  # a cause this close to a better one adds nothing

_KILLED = re.compile(r"\b(124|137|143)\W*$|was canceled")
_BARE_EXIT = "the command failed without saying why"
_REASONS = {
    Role.FATAL: "a crash or a limit stopped the job",
    Role.TEST: "a test failed",
    Role.MENTION: "a test or a check failed",
    Role.DIAGNOSTIC: "a tool's own diagnostic before the failure",
    Role.GENERIC: "an error shortly before the failure",
    Role.SUMMARY: "a tool's report that it failed",
}


class Cause(NamedTuple):
    problem: Problem
    reason: str

    @property
    def is_bare_exit(self) -> bool:
        """Whether it is no more than the runner's report of an exit code."""
        return self.reason == _BARE_EXIT


IsKnown = Callable[[Problem], bool]
_Suspect = tuple[float, Cause]


def rank_causes(lines: Lines, steps: StepTree, problems: Problems, is_known: IsKnown | None) -> tuple[Cause, ...]:
    suspects = [
        (points - place * _LATER_FAILURE_COST, cause)
        for place, failure in enumerate(find_failures(lines, steps, problems))
        for points, cause in (*_errors(failure, lines, steps), *_last_words(failure, lines, problems))
    ]
    if is_known:
        suspects = [(points - _KNOWN_COST * is_known(cause.problem), cause) for points, cause in suspects]
    causes: list[Cause] = []
    suspects.sort(key=lambda suspect: (-suspect[0], suspect[1].problem.line))
    for cause in (cause for points, cause in suspects if points >= suspects[0][0] - _WIDEST_LEAD):
        if len(causes) < MOST_CAUSES and not any(_adds_nothing(cause.problem, other.problem) for other in causes):
            causes.append(cause)
    return tuple(causes)


def _adds_nothing(problem: Problem, better: Problem) -> bool:
    return problem.text == better.text or abs(problem.line - better.line) <= _NEAR_LINES


def _errors(failure: Failure, lines: Lines, steps: StepTree) -> Iterator[_Suspect]:
    """The first error of a series stands for it, and counts as lying where the series ends."""
    distances = _distances(failure)
    for series in _series(failure.errors, failure.start):
        last = series[-1]
        went_on = last.problem.line >= failure.start and _went_on(last, lines, failure.stop)
        for place, error in enumerate(series):
            worth, fading = _WRAPPER_WORTH if error.is_wrapper else _WORTH[error.role]
            points = worth - fading * _doublings(distances[last.problem.line]) - _REPEAT_COST * min(place, 2)
            points -= _survival_cost(error.problem.line, failure, steps) + _WENT_ON_COST * went_on
            yield points, Cause(error.problem, _REASONS[error.role])


def _went_on(error: Error, lines: Lines, stop: int) -> bool:
    """Whether the lines after an error show that it was retried, or was only the noise of tests that passed."""
    if error.role not in (Role.DIAGNOSTIC, Role.GENERIC):
        return False
    end = error.problem.end_line
    after = [text for _, text in bodies_from(lines, end + 1, min(stop, end + _PASS_REACH))]
    return any(map(retries, after[:_RETRY_REACH])) or any(map(marks_a_pass, after))


def _survival_cost(line: int, failure: Failure, steps: StepTree) -> int:
    has_passed = [steps[step].status is Status.PASSED for step in steps.path(line)]
    if line < failure.start or any(has_passed[:1]):
        return _SURVIVED_COST
    return _INNER_SURVIVED_COST * any(has_passed)


def _series(errors: list[Error], start: int) -> list[list[Error]]:
    found: list[list[Error]] = []
    latest: dict[tuple[str, Role], list[Error]] = {}
    for error in errors:
        name = error.rule.name if error.rule and error.role is not Role.TEST else "", error.role
        series = latest.get(name)
        if series is None or not _is_sequel(error, series[-1].problem, start):
            series = latest[name] = []
            found.append(series)
        series.append(error)
    return found


def _is_sequel(error: Error, previous: Problem, start: int) -> bool:
    if previous.line < start <= error.problem.line:
        return False
    widest_gap = _GENERIC_SERIES_GAP if error.role is Role.GENERIC else _SERIES_GAP
    return error.role is Role.TEST or error.problem.first_line - previous.end_line <= widest_gap


def _distances(failure: Failure) -> dict[int, float]:
    """For each error's line, how many lines that belong to no error lie between it and the failure."""
    distances = {}
    distance, next_line = 0.0, failure.stop
    for error in reversed(failure.errors):
        distance += max(0, next_line - error.problem.end_line - 1)
        distances[error.problem.line] = distance
        next_line = error.problem.first_line
        if error.role is Role.SUMMARY and error.problem.line >= failure.start:
            distance *= _AFTERMATH_SHARE
    return distances


def _doublings(distance: float) -> float:
    return math.log2(1 + distance / 4)


def _last_words(failure: Failure, lines: Lines, problems: Problems) -> Iterator[_Suspect]:
    if warning := fatal_warning(lines, problems, failure.start, failure.stop):
        yield _FATAL_WARNING_WORTH, Cause(warning, "a warning, where warnings count as errors")
    if diff := closing_diff(lines, problems, failure.start, failure.stop):
        yield _DIFF_WORTH, Cause(diff, "the failed command ended by showing a difference")
    output = last_output(lines, problems, failure.start, failure.stop)
    if output.last:
        for complaint in output.complaints:
            worth, fading = _WORDING_WORTH[complaint.wording]
            points = worth - fading * _doublings(complaint.distance)
            yield points, Cause(complaint.problem, "a complaint in the failed command's last output")
        last = output.last.problem
        if failure.exit and _KILLED.search(failure.exit.text):
            yield _KILLED_WORTH, Cause(last, "the last output before the command was killed or timed out")
        is_idle = output.last.wording in (Wording.TALLY, Wording.ALL_CLEAR)
        yield (
            _IDLE_LAST_OUTPUT_WORTH if is_idle else _LAST_OUTPUT_WORTH,
            Cause(last, "the failed command's last output"),
        )
    if failure.exit:
        yield _EXIT_WORTH, Cause(failure.exit, _BARE_EXIT)
