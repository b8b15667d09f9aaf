"""Say whether a build failed, and why."""

from __future__ import annotations

from typing import TYPE_CHECKING, NamedTuple

from viewer.index import Lines
from viewer.problems.problem import Problem, Severity
from viewer.problems.problems import Problems
from viewer.problems.rule import Verdict

if TYPE_CHECKING:
    from viewer.steps import StepTree


class Cause(NamedTuple):
    problem: Problem
    reason: str


class Diagnosis(NamedTuple):
    verdict: Verdict
    failed_step: int | None
    causes: tuple[Cause, ...]  # best first; empty unless it failed


def diagnose(lines: Lines, steps: StepTree, problems: Problems, *, is_growing: bool = False) -> Diagnosis:
    failed = steps.failed()
    if not failed:
        return Diagnosis(Verdict.UNKNOWN, None, ())
    step = steps[failed[0]]
    errors = problems.between(step.line, step.end_line + 1, Severity.ERROR)
    causes = tuple(Cause(problem, "an error in the failed step") for problem, _ in zip(errors, range(3), strict=False))
    return Diagnosis(Verdict.FAILED, failed[0], causes)
