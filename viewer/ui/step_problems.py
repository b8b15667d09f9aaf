"""How steps and problems bear on each other, so that the log, the step tree and the problems list agree."""

from typing import NamedTuple

from viewer.problems import Problems, Severity
from viewer.steps import Status, StepTree


class Tally(NamedTuple):
    counts: dict[Severity, int]  # errors first, and only the severities that occur
    is_survived: bool


def tally(problems: Problems, steps: StepTree, number: int) -> Tally:
    """The problems in a step, those of its children included."""
    step = steps[number]
    counts = {each: problems.count(each, step.line, step.end_line + 1) for each in (Severity.ERROR, Severity.WARNING)}
    return Tally({each: count for each, count in counts.items() if count}, _has_passed(steps, steps.lineage(number)))


def is_survived(steps: StepTree, line: int) -> bool:
    """Whether a step that holds the line passed all the same. Such a problem is played down."""
    return _has_passed(steps, steps.path(line))


def _has_passed(steps: StepTree, numbers: list[int]) -> bool:
    return any(steps[number].status is Status.PASSED for number in numbers)
