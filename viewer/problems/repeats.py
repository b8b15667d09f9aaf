"""Group the problems that are of one kind."""

from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import NamedTuple

from viewer.formats.rules import Severity
from viewer.problems.problem import Problem
from viewer.problems.problems import Problems
from viewer.text.patterns import compiled

MOST_PROBLEMS = 50_000
MOST_GROUPS = 5_000

_CODE = r"\b[A-Z]+\d{3,5}\b"  # such as CS0103, which tells two problems apart however alike their words are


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
    found = []
    for problem in islice(problems.between(0, 1 << 62, severity), MOST_PROBLEMS):
        between_problems()
        found.append(problem)
    groups: dict[Hashable, tuple[Problem, list[int]]] = {}
    for problem, key in zip(found, problem_kinds(found), strict=True):
        if key not in groups and len(groups) == MOST_GROUPS:
            break
        groups.setdefault(key, (problem, []))[1].append(problem.line)
    return [Repeat(first, tuple(lines)) for first, lines in groups.values()]


def problem_kinds(problems: Sequence[Problem]) -> list[Hashable]:
    """For each problem, a key that is equal for those of one severity whose texts are of one kind."""
    from viewer.records.kinds.masks import forms_of  # opening a log does without these
    from viewer.records.kinds.templates import join_alike, words_of

    forms = forms_of("".join(each.text.replace("\n", " ") + "\n" for each in problems).encode(errors="replace"))
    words = {form: words_of(form) for form in set(forms)}
    kinds = join_alike(words.values())
    return [
        (problem.severity, kinds[words[form]], *compiled(_CODE).findall(problem.text)[:1])
        for problem, form in zip(problems, forms, strict=True)
    ]
