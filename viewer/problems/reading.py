"""Turn the lines on which triggers fired into problems."""

from collections.abc import Callable, Iterator
from functools import lru_cache
from itertools import takewhile

from viewer.index import Block, Candidate, Trigger
from viewer.problems.extent import extent_below, is_confirmed, lines_before
from viewer.problems.pages import END_LINE, NO_RULE, SEVERITY
from viewer.problems.records import HARMLESS, Records
from viewer.problems.rule import Rule, Rules, Stated
from viewer.text.patterns import compiled
from viewer.text.prefixes import body

Row = tuple[int, int, int, int, int]  # with the columns of a page


class Reader:
    """Applies the rules to one log. A problem claims its lines, so that each is one stop."""

    def __init__(self, rules: Rules, records: Records | None) -> None:
        self._rules = rules.rules
        self._boundary = rules.boundary
        self._untriggered = {number for number, rule in enumerate(rules.rules) if not rule.triggers}
        self._records = records
        by_trigger: dict[str, list[int]] = {trigger: [] for trigger in (records.layout.triggers if records else ())}
        for number, rule in enumerate(rules.rules):
            for trigger in rule.triggers:
                by_trigger.setdefault(trigger, []).append(number)
        self._rules_of_trigger = list(by_trigger.values())
        self._rules_for = lru_cache(1024)(self._find_rules)
        self.triggers = tuple(map(Trigger, by_trigger))

    def read(self, block: Block, candidates: list[Candidate], claimed_until: int) -> tuple[list[Row], int]:
        """The problems, and the last line that they claim. All lines are counted from the block's first."""
        rows = []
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
                claimed_until = row[END_LINE]
                if row[SEVERITY] != HARMLESS:
                    rows.append(row)
        return rows, claimed_until

    def _record(self, block: Block, candidate: Candidate, level: int) -> Row:
        texts = enumerate(self._outside_records(block.texts_after(candidate)), candidate.row + 1)
        end_line = max((line for line, text in texts if text.strip()), default=candidate.row)
        return candidate.row, candidate.row, end_line, level, NO_RULE

    def _apply_rules(self, block: Block, candidate: Candidate, line_body: str, claimed_until: int) -> Row | None:
        for number, search in self._rules_for(candidate.triggers):
            if not search(line_body):
                continue
            rule = self._rules[number]
            if not self._is_confirmed(rule, block, candidate, line_body):
                continue
            extent = extent_below(rule, line_body, self._bodies_after(block, candidate), self._boundary)
            if extent is None:
                continue
            line = first_line = candidate.row
            if rule.before:
                room = line - claimed_until - 1
                first_line -= lines_before(rule, map(body, self._outside_records(block.texts_before(candidate))), room)
            stated = first_line if rule.stated is Stated.ABOVE else line + extent.stated
            return stated, first_line, line + extent.last, rule.severity.value if rule.severity else HARMLESS, number
        return None

    def _find_rules(self, triggers: tuple[int, ...]) -> list[tuple[int, Callable[[str], object]]]:
        numbers = self._untriggered.union(*(self._rules_of_trigger[own] for own in triggers))
        return [(number, compiled(self._rules[number].pattern).search) for number in sorted(numbers)]

    def _is_confirmed(self, rule: Rule, block: Block, candidate: Candidate, line_body: str) -> bool:
        if rule.unless and compiled(rule.unless).search(line_body):
            return False
        return not rule.needs or is_confirmed(rule, self._bodies_after(block, candidate))

    def _bodies_after(self, block: Block, candidate: Candidate) -> Iterator[str]:
        if self._records is None:
            return block.bodies_after(candidate)
        return map(body, self._outside_records(block.texts_after(candidate)))

    def _outside_records(self, texts: Iterator[str]) -> Iterator[str]:
        records = self._records
        return takewhile(lambda text: records.level(text) is None, texts) if records else texts
