"""Turn the lines on which triggers fired into problems."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from viewer.index import Block, Candidate, Owners, Trigger
from viewer.problems.extent import extent_below, is_confirmed, lines_before
from viewer.problems.pages import END_LINE, FIRST_LINE, NO_RULE, SEVERITY
from viewer.problems.records import HARMLESS, Records
from viewer.problems.rule import Rule, Rules, Stated
from viewer.text.patterns import compiled
from viewer.text.prefixes import body

Row = tuple[int, int, int, int, int]  # with the columns of a page


class Claims(NamedTuple):
    """The problems of a block, and the first and last line that they, or lines that only look like them, take up."""

    rows: list[Row]
    first: int  # past the block where there is none
    last: int


class _Applicable(NamedTuple):
    number: int
    rule: Rule
    search: Callable[[str], object]


class Reader:
    """Applies the rules to one log. A problem claims its lines, so that each is one stop."""

    def __init__(self, rules: Rules, records: Records | None) -> None:
        self._rules = rules.rules
        self._boundary = rules.boundary
        self._untriggered = {number for number, rule in enumerate(rules.rules) if not rule.triggers}
        self._records = records
        of_layout = map(Trigger, records.layout.triggers if records else ())
        self._owners = Owners((map(Trigger, rule.triggers) for rule in rules.rules), unowned=of_layout)
        self._rules_for = lru_cache(1024)(self._find_rules)
        self.triggers = self._owners.triggers

    def read(self, block: Block, candidates: list[Candidate], claimed_until: int) -> Claims:
        """All lines are counted from the block's first."""
        rows, first = [], block.line_count
        for candidate in candidates:
            if candidate.row <= claimed_until:
                continue
            text = block.text(candidate)
            level = self._records.level(text) if self._records else None
            if level is None:
                row = self._apply_rules(block, candidate, body(text).rstrip(), claimed_until)
            else:
                row = None if level == HARMLESS else self._record(block, candidate, level)
            if row:
                first, claimed_until = min(first, row[FIRST_LINE]), row[END_LINE]
                if row[SEVERITY] != HARMLESS:
                    rows.append(row)
        return Claims(rows, first, claimed_until)

    def _record(self, block: Block, candidate: Candidate, level: int) -> Row:
        texts = enumerate(self._outside_records(block.texts_after(candidate)), candidate.row + 1)
        end_line = max((line for line, text in texts if text.strip()), default=candidate.row)
        return candidate.row, candidate.row, end_line, level, NO_RULE

    def _apply_rules(self, block: Block, candidate: Candidate, line_body: str, claimed_until: int) -> Row | None:
        for number, rule, search in self._rules_for(candidate.triggers):
            if not search(line_body) or (rule.unless and compiled(rule.unless).search(line_body)):
                continue
            if rule.needs and not is_confirmed(rule, self._bodies_after(block, candidate)):
                continue
            extent = extent_below(rule, line_body, self._bodies_after(block, candidate), self._boundary)
            if extent is None:
                continue
            line = first_line = candidate.row
            if rule.before:
                room = line - claimed_until - 1
                first_line -= lines_before(rule, map(body, self._outside_records(block.texts_before(candidate))), room)
            stated = first_line if rule.stated is Stated.ABOVE else line + extent.stated
            return stated, first_line, line + extent.last, rule.severity or HARMLESS, number
        return None

    def _find_rules(self, triggers: tuple[int, ...]) -> list[_Applicable]:
        numbers = self._untriggered.union(self._owners.of(triggers))
        rules = ((number, self._rules[number]) for number in sorted(numbers))
        return [_Applicable(number, rule, compiled(rule.pattern).search) for number, rule in rules]

    def _bodies_after(self, block: Block, candidate: Candidate) -> Iterator[str]:
        if self._records is None:
            return block.bodies_after(candidate)
        return map(body, self._outside_records(block.texts_after(candidate)))

    def _outside_records(self, texts: Iterator[str]) -> Iterator[str]:
        records = self._records
        return takewhile(lambda text: records.level(text) is None, texts) if records else texts
