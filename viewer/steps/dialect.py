"""A dialect file: the markers with which one CI service or build tool opens and ends its steps."""

from dataclasses import dataclass, fields
from enum import StrEnum
from string import Formatter
from typing import NamedTuple

from viewer.datafile import Table
from viewer.index import Trigger
from viewer.steps.step import Status
from viewer.steps.values import UNESCAPERS
from viewer.text.matcher import ExpressionError, Matcher

_USUAL_TITLE = "{title}"
_USUAL_KEY = "{key}"
_STATUSES = (Status.PASSED, Status.FAILED, Status.SKIPPED, Status.UNKNOWN)
_MARKER_PATTERNS = ("pattern", "after", "ahead", "until", "behind")
_MARKER_FLAGS = (
    "whole_line",
    "also",
    "nests",
    "yields",
    "continues",
    "resumes",
    "flat",
    "hidden",
    "blameless",
    "presumes",
    "opens_log",
)
_DIALECT_PATTERNS = ("detect", "syntax", "raw_time")
_USER_RANK = 30


class Action(StrEnum):
    OPEN = "open"
    CLOSE = "close"
    RESULT = "result"
    BLAME = "blame"
    SETTLE = "settle"
    IGNORE = "ignore"


_ACTIONS = tuple(Action)


@dataclass(frozen=True, eq=False)
class Marker:
    """One `[[marker]]` table; docs/dialects.md explains the keys. Patterns are compiled only once they are needed."""

    dialect: str
    triggers: tuple[Trigger, ...]
    action: Action
    kind: tuple[str, ...]  # each led by the dialect's name; a step takes the first
    inside: tuple[str, ...]
    unless_inside: tuple[str, ...]
    rank: int
    title: str
    key: str
    status: Status | None
    unescape: str
    reach: int
    examples: tuple[str, ...]
    counterexamples: tuple[str, ...]
    pattern: str
    after: str = ""
    ahead: str = ""
    until: str = ""
    behind: str = ""
    whole_line: bool = False
    also: bool = False
    nests: bool = False
    yields: bool = False
    continues: bool = False
    resumes: bool = False
    flat: bool = False
    hidden: bool = False
    blameless: bool = False
    presumes: bool = False
    opens_log: bool = False


_MARKER_KEYS = {field.name for field in fields(Marker)} - {"dialect"} | {"trigger_patterns"}


class Dialect(NamedTuple):
    name: str
    title: str
    detect: str  # a dialect that has this is a host: only one host is on in a log
    priority: int
    is_distinct: bool  # a host whose markers cannot be mistaken, so that it is also on where no host was detected
    mutes_problems: bool
    is_exclusive: bool  # no other dialect is on beside it
    syntax: str
    raw_time: str
    markers: tuple[Marker, ...]


def read_dialect(table: Table, usual_name: str, is_trusted: bool = False) -> Dialect:
    """Raises `DataFileError`. The patterns of a trusted file are not tried out: a test does that."""
    table.allow_only(
        (
            "version",
            "name",
            "title",
            "priority",
            "distinct",
            "mutes_problems",
            "exclusive",
            "marker",
            *_DIALECT_PATTERNS,
        )
    )
    name = table.get("name", str, usual_name)
    markers = tuple(_read_marker(marker, name, is_trusted) for marker in table.tables("marker"))
    if not any(marker.action is Action.OPEN for marker in markers):
        raise table.error("marker", 'needs at least one [[marker]] whose action is "open"')
    return Dialect(
        name=name,
        title=table.get("title", str, name),
        priority=table.get("priority", int, 0),
        is_distinct=table.get("distinct", bool, False),
        mutes_problems=table.get("mutes_problems", bool, False),
        is_exclusive=table.get("exclusive", bool, False),
        markers=markers,
        **{key: _read_pattern(table, key, is_trusted) for key in _DIALECT_PATTERNS},
    )


def _read_marker(table: Table, dialect: str, is_trusted: bool) -> Marker:
    table.allow_only(_MARKER_KEYS)
    table.require("pattern", str)
    status = table.choice("status", _STATUSES, "")
    patterns = {key: table.pattern_text(key, is_trusted) for key in table.among(_MARKER_PATTERNS)}
    flags = {key: table.require(key, bool) for key in table.among(_MARKER_FLAGS)}
    return Marker(
        dialect=dialect,
        triggers=_read_triggers(table, is_trusted),
        action=Action(table.choice("action", _ACTIONS)),
        kind=tuple(f"{dialect}.{kind}" for kind in table.strings("kind") or ("step",)),
        inside=tuple(f"{dialect}.{kind}" for kind in table.strings("inside")),
        unless_inside=tuple(f"{dialect}.{kind}" for kind in table.strings("unless_inside")),
        rank=table.get("rank", int, _USER_RANK),
        title=_read_template(table, "title", _USUAL_TITLE),
        key=_read_template(table, "key", _USUAL_KEY),
        status=Status(status) if status else None,
        unescape=table.choice("unescape", UNESCAPERS, ""),
        reach=max(1, table.get("reach", int, 1)),
        examples=table.strings("examples"),
        counterexamples=table.strings("counterexamples"),
        **patterns,  # type: ignore[arg-type]  # mypy cannot pair two dictionaries with their own keywords
        **flags,  # type: ignore[arg-type]
    )


def _read_pattern(table: Table, key: str, is_trusted: bool) -> str:
    return table.pattern_text(key, is_trusted) if key in table else ""


def _read_triggers(table: Table, is_trusted: bool) -> tuple[Trigger, ...]:
    texts = table.strings("triggers")
    expressions = table.strings("trigger_patterns")
    if not (texts or expressions) or not all(texts):
        raise table.error("triggers", "must name text that every such line holds")
    if expressions and not is_trusted:
        try:
            Matcher([expression.encode() for expression in expressions])
        except ExpressionError as error:
            raise table.error("trigger_patterns", f"bad pattern: {error}") from error
    return (*(Trigger(text) for text in texts), *(Trigger(each, is_expression=True) for each in expressions))


def _read_template(table: Table, key: str, usual: str) -> str:
    if key not in table:
        return usual
    template = table.require(key, str)
    try:
        parts = list(Formatter().parse(template))
    except ValueError as error:
        raise table.error(key, str(error)) from error
    if any(name is not None and (not name.isidentifier() or form or cast) for _, name, form, cast in parts):
        raise table.error(key, "may hold only the names of groups in braces, such as {title}")
    return template
