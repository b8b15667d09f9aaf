"""Tell which problems are of one kind."""

from collections.abc import Hashable, Sequence

from viewer.problems.problem import Problem
from viewer.text.patterns import compiled

_MASKED_AT_ONCE = 1000  # masking takes many times the memory of its text
_CODE = r"\b[A-Z]+\d{3,5}\b"  # such as CS0103, which tells two problems apart however alike their words are


def problem_kinds(problems: Sequence[Problem]) -> list[Hashable]:
    """For each problem, a key that is equal for those of one severity whose texts are of one kind."""
    from viewer.records.kinds.masks import forms_of  # opening a log does without these
    from viewer.records.kinds.templates import join_alike, words_of

    forms: list[bytes] = []
    for start in range(0, len(problems), _MASKED_AT_ONCE):
        texts = (each.text.replace("\n", " ") + "\n" for each in problems[start : start + _MASKED_AT_ONCE])
        forms += forms_of("".join(texts).encode(errors="replace"))
    words = {form: words_of(form) for form in set(forms)}
    kinds = join_alike(words.values())
    return [
        (problem.severity, kinds[words[form]], *compiled(_CODE).findall(problem.text)[:1])
        for problem, form in zip(problems, forms, strict=True)
    ]
