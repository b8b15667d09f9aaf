"""Say whether a build failed, and why."""

from typing import NamedTuple

from viewer.diagnosis.causes import Cause, rank_causes
from viewer.diagnosis.verdict import read_verdict
from viewer.formats.rules import Verdict
from viewer.index import Lines
from viewer.problems.problems import Problems
from viewer.steps import StepTree


class Diagnosis(NamedTuple):
    verdict: Verdict
    failed_step: int | None
    causes: tuple[Cause, ...]  # best first; empty unless it failed


def diagnose(lines: Lines, steps: StepTree, problems: Problems, *, is_growing: bool = False) -> Diagnosis:
    """It reads a bounded number of lines, however long the log is."""
    verdict = read_verdict(lines, steps, problems, is_growing)
    if verdict is Verdict.PASSED and steps.limits_met:  # a step past the limit may have failed
        verdict = Verdict.UNKNOWN
    if verdict is not Verdict.FAILED:
        return Diagnosis(verdict, None, ())
    causes = rank_causes(lines, steps, problems)
    return Diagnosis(verdict, _failed_step(steps, causes), causes)


def _failed_step(steps: StepTree, causes: tuple[Cause, ...]) -> int | None:
    """The failed step that holds the likeliest cause, or else the first."""
    failed = steps.failed()
    around_cause = steps.path(causes[0].problem.line) if causes else []
    return next((step for step in around_cause if step in failed), failed[0] if failed else None)
