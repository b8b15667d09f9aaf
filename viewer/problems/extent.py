"""Work out which lines around a matching one belong to the same problem."""

from collections.abc import Iterable
from typing import NamedTuple

from viewer.problems.rule import Rule, compiled

_MOST_BLANK_LINES = 3  # in a row, inside one problem
_MOST_LINES_BEFORE = 50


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
        if count >= min(room, _MOST_LINES_BEFORE) or not before(body):
            break
        count += 1
    return count


def extent_below(rule: Rule, following: Iterable[str]) -> Extent:
    """With `ends` alone, all up to that line belongs, if it comes. Blank lines belong where more follows them."""
    continues, ends, states = (
        compiled(pattern).search if pattern else None for pattern in (rule.continues, rule.ends, rule.states)
    )
    stated = last = 0
    for distance, body in enumerate(following, 1):
        if not body or body.isspace():
            if ends and ends(""):
                return Extent(stated, last)
            if continues and distance - last > _MOST_BLANK_LINES:
                break
            continue
        is_end = bool(ends and ends(body))
        if continues and not is_end and not continues(body):
            break
        last = distance
        if states and not stated and states(body):
            stated = distance
        if is_end:
            return Extent(stated, last)
    return Extent(stated, last) if continues else Extent(0, 0)
