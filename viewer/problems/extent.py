"""Work out which lines around a matching one belong to the same problem."""

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from viewer.problems.rule import Rule, Stated
from viewer.text.patterns import compiled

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
            return bool(compiled(rule.needs).search(body.rstrip()))
        if distance >= _MOST_BLANK_LINES:
            break
    return False


def lines_before(rule: Rule, preceding: Iterable[str], room: int) -> int:
    count = 0
    before = compiled(rule.before).search
    for body in map(str.rstrip, preceding):
        if count >= min(room, 1 if rule.stated is Stated.ABOVE else _MOST_LINES_BEFORE) or not before(body):
            break
        count += 1
    return count


def extent_below(rule: Rule, first: str, following: Iterator[str], boundary: re.Pattern[str]) -> Extent | None:
    """None where the rule turns out not to apply. Blank lines belong where more of the problem follows them."""
    is_selective = bool(rule.continues or rule.indented)
    if not (is_selective or rule.ends or rule.until):
        return Extent(0, 0)
    again, until, ends, resumes, continues, states = _searches(rule)
    indent = _indent(first) if rule.indented else None
    stated = last = distance = 0
    has_ended = False
    for body in map(str.rstrip, following):
        distance += 1
        if until and until(body):
            break
        if not body:
            if (is_selective or has_ended) and distance - last > _MOST_BLANK_LINES:
                break
            continue
        if has_ended:
            if not (resumes and resumes(body)):
                break
            has_ended = False
        elif indent is None or _indent(body) <= indent:
            has_ended = bool(ends and ends(body))
            # Giving up at the rule's next match keeps a log that never supplies the awaited line linear.
            is_waiting = not is_selective and (ends or (states and not stated))
            if not has_ended and (boundary.match(body) or (is_waiting and again and again(body))):
                break
            if is_selective and not has_ended and not (continues and continues(body)):
                if not _UNDERLINE.match(next(following, "")):  # quoted source code belongs, whatever it says
                    break
                distance += 1
        last = distance
        if (has_ended and rule.stated is Stated.LAST) or (states and not stated and states(body)):
            stated = distance
        if has_ended and not rule.resumes:
            break
    if rule.states and not stated:
        return None
    return Extent(stated, last) if is_selective or has_ended or rule.until else Extent(0, 0)


@cache
def _searches(rule: Rule) -> tuple[Callable[[str], re.Match[str] | None] | None, ...]:
    patterns = rule.pattern, rule.until, rule.ends, rule.resumes, rule.continues, rule.states
    return tuple(compiled(pattern).search if pattern else None for pattern in patterns)


def _indent(body: str) -> int:
    width = len(body) - len(body.lstrip())
    return len(body[:width].expandtabs()) if "\t" in body else width
