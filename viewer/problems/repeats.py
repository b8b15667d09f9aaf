"""Group problems that say the same thing."""

import re
from collections.abc import Callable
from itertools import islice
from typing import NamedTuple

from viewer.formats.rules import Severity
from viewer.problems.problem import Problem
from viewer.problems.problems import Problems

MOST_PROBLEMS = 50_000
MOST_GROUPS = 5_000

# What differs from one repeat to the next: a leading place, ids, addresses, times and other numbers.
_PLACE = re.compile(r"^\S+?(?::\d+)+:? |^\S+\(\d+[\d,-]*\) ?: ")
_NUMBER = re.compile(r"\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b(?:0x)?[0-9a-fA-F]{8,}\b|(?<![A-Z\d])\d+")


class Repeat(NamedTuple):
    problem: Problem  # the first
    lines: tuple[int, ...]  # where each is stated

    @property
    def count(self) -> int:  # type: ignore[override]  # hides `tuple.count`, which nobody needs here
        return len(self.lines)


def group_repeats(
    problems: Problems, severity: Severity | None = None, between_problems: Callable[[], None] = lambda: None
) -> list[Repeat]:
    """In order of first appearance. It reads the text of each problem, up to a cap, so keep it off the UI thread."""
    groups: dict[tuple[Severity, str], tuple[Problem, list[int]]] = {}
    for problem in islice(problems.between(0, 1 << 62, severity), MOST_PROBLEMS):
        between_problems()
        key = problem.severity, gist(problem.text)
        if key not in groups and len(groups) == MOST_GROUPS:
            break
        groups.setdefault(key, (problem, []))[1].append(problem.line)
    return [Repeat(first, tuple(lines)) for first, lines in groups.values()]


def gist(text: str) -> str:
    """What the repeats of a message have in common."""
    return _NUMBER.sub("0", _PLACE.sub("", text))
