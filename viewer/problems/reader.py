"""Turn the lines on which triggers fired into problems."""

from array import array
from collections.abc import Callable, Iterator
from functools import cache, lru_cache, partial
from itertools import chain, groupby, takewhile
from typing import NamedTuple

import numpy as np

from viewer.formats.profile import LogType, Profile
from viewer.formats.rules import Stated
from viewer.index import Block, Candidate, Owners, Trigger, compile_triggers
from viewer.problems.dense import merge_rows, sort_block
from viewer.problems.levels import HARMLESS, LevelReader
from viewer.problems.pages import COLUMNS, END_LINE, FIRST_LINE, NO_RULE, SEVERITY
from viewer.problems.rule_matcher import RuleMatcher
from viewer.text.patterns import compiled
from viewer.text.prefixes import body, unannotated, unlabelled

_LONG_AGO = -(1 << 62)

Row = tuple[int, int, int, int, int]  # with the columns of a page

# A line that may start a problem: its body with and without labels. Then either its rules, of which the first matches,
# or a record's level.
_Suspect = tuple[Candidate, str, str, list[RuleMatcher], int | None]
_Strip = Callable[[str], str]


class ProblemFindings(NamedTuple):
    """The problems of one block, with lines counted from its first."""

    packed_rows: bytes  # of 32-bit numbers
    candidate_count: int
    claimed_from: int
    claimed_until: int


class Claims:
    """The problems of a block, and the first and last line that they, or lines that only look like them, take up."""

    def __init__(self, block: Block, claimed_until: int) -> None:
        self.rows: list[Row] = []
        self.first = block.line_count  # past the block where there is none
        self.last = claimed_until

    def add(self, row: Row) -> None:
        self.first, self.last = min(self.first, row[FIRST_LINE]), row[END_LINE]
        if row[SEVERITY] != HARMLESS:
            self.rows.append(row)


class ProblemReader:
    """Applies the rules to a block. A problem claims its lines, so that each is one stop."""

    def __init__(self, profile: Profile) -> None:
        rules = (
            profile.formats.rules._replace(rules=()) if profile.log_type is LogType.QUOTED else profile.formats.rules
        )
        self._matcher = cache(partial(RuleMatcher, rules))
        self._untriggered = {number for number, rule in enumerate(rules.rules) if not rule.triggers}
        self._records = LevelReader.of(profile)
        of_layout = map(Trigger, self._records.triggers if self._records else ())
        self._owners = Owners((map(Trigger, rule.triggers) for rule in rules.rules), unowned=of_layout)
        self._matchers_for = lru_cache(1024)(self._find_matchers)
        # In a server log they would fire on every other line, so they are run on fewer.
        self._own_triggers = compile_triggers((self._owners.triggers,)) if self._records else None
        self.triggers = () if self._records else self._owners.triggers

    def read(self, block: Block, candidates: list[Candidate], claimed_until: int | None) -> ProblemFindings:
        """`claimed_until` is the last row that an earlier block's problem takes up, where that is known."""
        claimed_until = _LONG_AGO if claimed_until is None else claimed_until
        if not (self._records and self._own_triggers):
            claims = self._claim(block, candidates, claimed_until)
            packed = array("i", chain.from_iterable(claims.rows)).tobytes()
            return ProblemFindings(packed, len(candidates), claims.first, claims.last)
        single = sort_block(block, self._records, self._own_triggers)
        claims = self._claim(block, single.candidates, claimed_until)
        rows = merge_rows(single, np.array(claims.rows, np.int64).reshape(-1, COLUMNS), claimed_until)
        first = min([claims.first, *rows[:1, FIRST_LINE].tolist()])
        return ProblemFindings(rows.astype(np.int32).tobytes(), len(single.candidates), first, claims.last)

    def _claim(self, block: Block, candidates: list[Candidate], claimed_until: int) -> Claims:
        claims = Claims(block, claimed_until)
        for header, suspects in groupby(self._suspects(block, candidates, claims), _header_rule):
            # Of headers in a row, only the last has anything to hide, which saves reading most echoed scripts.
            for suspect in reversed(list(suspects)) if header else suspects:
                if row := self._read_suspect(block, suspect, claims.last):
                    claims.add(row)
                    if header:
                        break
        return claims

    def _suspects(self, block: Block, candidates: list[Candidate], claims: Claims) -> Iterator[_Suspect]:
        for candidate in candidates:
            if candidate.row <= claims.last:
                continue
            text = block.text(candidate)
            if self._records and (level := self._records.level_at(block, candidate)) is not None:
                if level != HARMLESS:
                    yield candidate, text, text, [], level
                continue
            line_body, matchers = body(text).rstrip(), self._matchers_for(candidate.triggers)
            bare = unlabelled(line_body)
            for matcher in matchers:
                if matcher.search(line_body) or (bare is not line_body and matcher.search(bare)):
                    yield candidate, line_body, bare, matchers[matchers.index(matcher) :], None
                    break

    def _read_suspect(self, block: Block, suspect: _Suspect, claimed_until: int) -> Row | None:
        candidate, line_body, bare, matchers, level = suspect
        if candidate.row <= claimed_until:
            return None
        if level is not None:
            return self._record(block, candidate, level)
        for matcher in matchers:
            row = None
            if (matcher is matchers[0] and bare is line_body) or matcher.search(line_body):
                row = self._apply(matcher, block, candidate, line_body, unannotated, claimed_until)
            if not row and bare is not line_body and matcher.search(bare):
                row = self._apply(matcher, block, candidate, bare, unlabelled, claimed_until)
            if row:
                return row
        return None

    def _apply(
        self, matcher: RuleMatcher, block: Block, candidate: Candidate, text: str, strip: _Strip, claimed_until: int
    ) -> Row | None:
        """The problem that starts with `text`, which the rule matches. `strip` takes labels off the lines around."""
        rule, line = matcher.rule, candidate.row
        if rule.unless and compiled(rule.unless).search(text):
            return None
        if rule.needs and not matcher.is_confirmed(map(strip, self._below(block, candidate))):
            return None
        extent = (
            matcher.extent_below(text, map(strip, self._below(block, candidate))) if matcher.looks_below else (0, 0)
        )
        if extent is None:
            return None
        first_line = line
        if rule.before:
            above = map(strip, map(body, self._outside_records(block.texts_before(candidate))))
            first_line -= matcher.lines_before(above, room=line - claimed_until - 1)
        stated, last = extent
        stated_line = first_line if rule.stated is Stated.ABOVE else line + stated
        return stated_line, first_line, line + last, rule.severity or HARMLESS, matcher.number

    def _record(self, block: Block, candidate: Candidate, level: int) -> Row:
        texts = enumerate(self._outside_records(block.texts_after(candidate)), candidate.row + 1)
        end_line = max((line for line, text in texts if text.strip()), default=candidate.row)
        return candidate.row, candidate.row, end_line, level, NO_RULE

    def _find_matchers(self, triggers: tuple[int, ...]) -> list[RuleMatcher]:
        return list(map(self._matcher, sorted(self._untriggered.union(self._owners.of(triggers)))))

    def _below(self, block: Block, candidate: Candidate) -> Iterator[str]:
        if self._records is None:
            return block.bodies_after(candidate)
        return map(body, self._outside_records(block.texts_after(candidate)))

    def _outside_records(self, texts: Iterator[str]) -> Iterator[str]:
        records = self._records
        return takewhile(lambda text: records.level(text) is None, texts) if records else texts


def _header_rule(suspect: _Suspect) -> RuleMatcher | None:
    """The rule of a line that starts a header if it starts anything."""
    _, line_body, _, matchers, _ = suspect
    if not (matchers and matchers[0].is_header) or compiled(matchers[0].rule.ends).search(line_body):
        return None
    return None if any(other.search(line_body) for other in matchers[1:]) else matchers[0]
