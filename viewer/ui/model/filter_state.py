"""A filter as the panel shows it and as it is stored: unlike the engine's, it keeps the terms that are switched off."""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from viewer.engine_options import make_filter
from viewer.formats.layouts import Level
from viewer.options import Options
from viewer.problems import Severity
from viewer.query import Filter, Pattern
from viewer.steps import StepTree
from viewer.ui.model.stored import items_of, value_of


class Term(NamedTuple):
    """A pattern that shows or hides lines."""

    pattern: Pattern
    excludes: bool = False
    is_on: bool = True


class StepChoice(NamedTuple):
    """The step that a filter keeps."""

    title: str
    line: int | None = None  # picks the one step that starts there; without it, all whose title holds `title`


class ConditionChip(NamedTuple):
    """A condition as the filter panel names it."""

    text: str
    cleared: dict[str, Any]  # the fields of the filter without it


@dataclass(frozen=True)
class FilterState:
    """All that the user has asked of a tab's filter."""

    terms: tuple[Term, ...] = ()
    typed: Term | None = None  # the term still in the box; it is stored as one of `terms`
    match_all: bool = False
    level: Severity | Level | None = None
    step: StepChoice | None = None
    marked_only: bool = False
    since: str = ""
    until: str = ""
    context: int = 0

    @classmethod
    def from_options(cls, options: Options) -> "FilterState":
        wanted = make_filter(options)
        return cls(
            terms=(*map(Term, wanted.include), *(Term(pattern, excludes=True) for pattern in wanted.exclude)),
            match_all=wanted.match_all,
            level=wanted.level,
            step=None if options.step is None else StepChoice(options.step),
            since=wanted.since or "",
            until=wanted.until or "",
            context=wanted.context,
        )

    @property
    def all_terms(self) -> tuple[Term, ...]:
        return (*self.terms, self.typed) if self.typed else self.terms

    def with_term(self, term: Term) -> "FilterState":
        return replace(self, terms=(*(each for each in self.terms if each.pattern != term.pattern), term))

    def chips(self) -> list[ConditionChip]:
        """The conditions, other than terms, that one click removes."""
        chips = []
        if self.since or self.until:
            chips.append(ConditionChip(f"{self.since or 'start'} to {self.until or 'end'}", {"since": "", "until": ""}))
        return chips

    def to_filter(self, steps: StepTree, marks: frozenset[int]) -> Filter:
        return Filter(
            include=tuple(term.pattern for term in self.all_terms if term.is_on and not term.excludes),
            exclude=tuple(term.pattern for term in self.all_terms if term.is_on and term.excludes),
            match_all=self.match_all,
            level=self.level,
            ranges=None if self.step is None else steps.ranges(_chosen_steps(self.step, steps)),
            marks=marks if self.marked_only else None,
            since=self.since.strip() or None,
            until=self.until.strip() or None,
            context=self.context,
        )

    @classmethod
    def from_json(cls, stored: object) -> "FilterState":
        title, line = value_of(stored, "step", ""), value_of(stored, "step_line", -1)
        return cls(
            terms=tuple(_read_term(term) for term in items_of(stored, "terms", dict) if value_of(term, "text", "")),
            match_all=value_of(stored, "match_all", False),
            level=Severity.__members__.get(value_of(stored, "level", "").upper()),
            step=StepChoice(title, line if line >= 0 else None) if title else None,
            marked_only=value_of(stored, "marked_only", False),
            since=value_of(stored, "since", ""),
            until=value_of(stored, "until", ""),
            context=max(0, value_of(stored, "context", 0)),
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "terms": [_term_json(term) for term in self.all_terms],
            "match_all": self.match_all,
            "level": self.level.name.lower() if self.level else None,
            "step": self.step.title if self.step else None,
            "step_line": self.step.line if self.step else None,
            "marked_only": self.marked_only,
            "since": self.since,
            "until": self.until,
            "context": self.context,
        }


def _chosen_steps(choice: StepChoice, steps: StepTree) -> list[int]:
    if choice.line is None:
        return steps.titled(choice.title)
    return [number for number in steps.starting_at(choice.line) if steps.titles[number] == choice.title]


def _read_term(stored: object) -> Term:
    flags = (value_of(stored, key, False) for key in ("regex", "ignore_case", "whole_word"))
    pattern = Pattern(value_of(stored, "text", ""), *flags)
    return Term(pattern, value_of(stored, "excludes", False), value_of(stored, "on", True))


def _term_json(term: Term) -> dict[str, Any]:
    return {
        "text": term.pattern.text,
        "regex": term.pattern.is_regex,
        "ignore_case": term.pattern.ignore_case,
        "whole_word": term.pattern.whole_word,
        "excludes": term.excludes,
        "on": term.is_on,
    }
