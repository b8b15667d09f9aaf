"""One Hyperscan pass over a block finds the candidate lines of every reader."""

from collections.abc import Iterable, Iterator
from functools import lru_cache, partial
from itertools import chain

import stringzilla

from viewer.index.block import Block, Candidate
from viewer.text.escapes import PRINTABLE_ESCAPES
from viewer.text.matcher import MOST_EXPRESSIONS, Matcher, Trigger, literal

_WORTH_KEEPING = 50  # expressions; fewer compile in no time


class Owners:
    """Which of a reader's markers or rules the triggers of a candidate call for."""

    def __init__(self, triggers_of_each: Iterable[Iterable[Trigger]], unowned: Iterable[Trigger] = ()) -> None:
        by_trigger: dict[Trigger, list[int]] = {trigger: [] for trigger in unowned}
        for number, triggers in enumerate(triggers_of_each):
            for trigger in triggers:
                by_trigger.setdefault(trigger, []).append(number)
        self.triggers = tuple(by_trigger)
        self._numbers = list(by_trigger.values())

    def of(self, places: tuple[int, ...]) -> list[int]:
        """In order, each once."""
        return sorted({number for place in places for number in self._numbers[place]})


# An expression, so that it is a stem whatever the other triggers are.
_ESCAPE = Trigger(b"|".join(map(literal, PRINTABLE_ESCAPES)).decode(), is_expression=True)


class Triggers:
    """Hyperscan is given only the *stems*: the triggers that hold no other. With `error:` among them, `fatal error: `
    would slow the scan and call Python a second time, so it is looked for on the lines of its stem instead."""

    def __init__(self, by_reader: tuple[tuple[Trigger, ...], ...]) -> None:
        self._reader_count = len(by_reader)
        triggers = list(dict.fromkeys(chain([_ESCAPE], *by_reader)))
        families = _families(triggers)
        numbers = {trigger: number for number, trigger in enumerate(triggers)}
        self._escape_stem = list(families).index(_ESCAPE)
        self._stems = [numbers[stem] for stem in families]
        self._longer_ones = [[(numbers[each], each.text) for each in family] for family in families.values()]
        places = [{numbers[trigger]: place for place, trigger in enumerate(group)} for group in by_reader]
        self._places_of = lru_cache(1024)(partial(_places_of, places))
        expressions = [stem.expression for stem in families]
        self._matcher = Matcher(expressions, is_kept=len(expressions) >= _WORTH_KEEPING)

    def candidates(self, block: Block, text: bytes | None = None) -> list[list[Candidate]]:
        """For each reader, its candidates in order. `text` is `block.plain` with some lines blanked out."""
        hits = None
        if text is None and block.looks_clean:
            # A pass of its own for printable escapes would add a tenth to the scan; here it costs nothing.
            hits = self._matcher.hits(block.raw)
            block.is_clean = self._escape_stem not in [hit % MOST_EXPRESSIONS for hit in hits]
        if hits is None or not block.is_clean:
            hits = self._matcher.hits(block.plain if text is None else text)
        found: list[list[Candidate]] = [[] for _ in range(self._reader_count)]
        plain, row_at = block.plain, block.newlines.before
        for start, end, stems in _lines_hit(plain, hits):
            row, line, fired = row_at(start), plain[start : end + 1].decode("utf-8", "replace"), []
            for stem in stems:
                fired.append(self._stems[stem])
                for number, longer in self._longer_ones[stem]:
                    if longer in line:
                        fired.append(number)
            for owner, places in self._places_of(tuple(fired)):
                found[owner].append(Candidate(row, start, end, places))
        return found


def _families(triggers: list[Trigger]) -> dict[Trigger, list[Trigger]]:
    """Each stem, with the triggers that hold it."""
    plain = [trigger for trigger in triggers if not trigger.is_expression and "\n" not in trigger.text[:-1]]
    all_texts = "\n".join(trigger.text for trigger in plain)
    unclaimed = dict.fromkeys(sorted(plain, key=lambda trigger: -len(trigger.text)))
    families: dict[Trigger, list[Trigger]] = {trigger: [] for trigger in triggers if trigger not in unclaimed}
    while unclaimed:
        stem = unclaimed.popitem()[0]
        is_in_others = stringzilla.count(all_texts, stem.text) > 1
        families[stem] = [trigger for trigger in unclaimed if stem.text in trigger.text] if is_in_others else []
        for trigger in families[stem]:
            del unclaimed[trigger]
    return families


def _lines_hit(plain: bytes, hits: list[int]) -> Iterator[tuple[int, int, set[int]]]:
    """The start, the end and the stems of each line. A match belongs to the line of its last byte."""
    start, end, stems = 0, -1, set[int]()
    for hit in hits:
        if (last := hit // MOST_EXPRESSIONS - 1) > end:
            if stems:
                yield start, end, stems
            start, end, stems = plain.rfind(b"\n", 0, last) + 1, plain.find(b"\n", last), set()
            end = len(plain) if end < 0 else end
        stems.add(hit % MOST_EXPRESSIONS)
    if stems:
        yield start, end, stems


def _places_of(places: list[dict[int, int]], fired: tuple[int, ...]) -> list[tuple[int, tuple[int, ...]]]:
    by_reader = (tuple(own[trigger] for trigger in fired if trigger in own) for own in places)
    return [(owner, own) for owner, own in enumerate(by_reader) if own]


compile_triggers = lru_cache(16)(Triggers)
