"""Work out which lines around a matching one belong to the same problem."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from viewer.problems.rule import Rule, Stated, compiled

_MOST_BLANK_LINES = 3  # in a row, inside one problem
_MOST_LINES_BEFORE = 20
_UNDERLINE = re.compile(r"[\s~]*\^[\s^~]*$")


class Extent(NamedTuple):
    """In lines below the one that matched."""

    stated: int
    last: int


def is_confirmed(rule: Rule, following: Iterable[str]) -> bool:
    """Whether the next line that is not blank is the one that the rule needs."""
    for distance, body in enumerate(following):
        if body.strip():
            return bool(compiled(rule.needs).search(body))
        if distance >= _MOST_BLANK_LINES:
            break
    return False


def lines_before(rule: Rule, preceding: Iterable[str], room: int) -> int:
    count = 0
    before = compiled(rule.before).search
    for body in preceding:
        if count >= min(room, 1 if rule.stated is Stated.ABOVE else _MOST_LINES_BEFORE) or not before(body):
            break
        count += 1
    return count


def extent_below(rule: Rule, first: str, following: Iterator[str], boundary: re.Pattern[str]) -> Extent | None:
    """None where the rule turns out not to apply. Blank lines belong where more of the problem follows them."""
    is_selective = bool(rule.continues or rule.indented)
    if not (is_selective or rule.ends or rule.until):
        return Extent(0, 0)
    indent = _indent(first)
    stated = last = distance = 0
    has_ended = False
    for body in following:
        distance += 1
        if _holds(rule.until, body):
            break
        if not body or body.isspace():
            if (is_selective or has_ended) and distance - last > _MOST_BLANK_LINES:
                break
            continue
        if has_ended:
            if not _holds(rule.resumes, body):
                break
            has_ended = False
        elif not (rule.indented and _indent(body) > indent):
            has_ended = _holds(rule.ends, body)
            if not has_ended and boundary.match(body):
                break
            if is_selective and not has_ended and not _holds(rule.continues, body):
                if not _UNDERLINE.match(next(following, "")):  # quoted source code belongs, whatever it says
                    break
                distance += 1
        last = distance
        if (has_ended and rule.stated is Stated.LAST) or (not stated and _holds(rule.states, body)):
            stated = distance
        if has_ended and not rule.resumes:
            break
    if rule.states and not stated:
        return None
    return Extent(stated, last) if is_selective or has_ended or rule.until else Extent(0, 0)


def _holds(pattern: str, body: str) -> bool:
    return bool(pattern and compiled(pattern).search(body))


def _indent(body: str) -> int:
    return len(body[: len(body) - len(body.lstrip())].expandtabs())
