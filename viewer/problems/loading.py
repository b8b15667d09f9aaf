"""Read the shipped rule files and the user's."""

from pathlib import Path
from typing import Any

from viewer.datafile import DataFileError, Table, load_shipped, load_table
from viewer.folders import config_folder, resource_folder
from viewer.problems.problem import Severity
from viewer.problems.rule import Ending, Layout, Role, Rule, Rules, Stated, Verdict

_SEVERITIES = {"error": Severity.ERROR, "warning": Severity.WARNING, "none": None}
_VERDICTS = {"passed": Verdict.PASSED, "failed": Verdict.FAILED, "undecided": Verdict.UNKNOWN}
_ROLES = {role.value: role for role in Role}
_STATED = {stated.value: stated for stated in Stated}
_PATTERN_KEYS = ("unless", "needs", "before", "continues", "until", "ends", "resumes", "states")
_COMMON_KEYS = ("name", "triggers", "pattern", "examples", "counterexamples")
_RULE_KEYS = {*_COMMON_KEYS, *_PATTERN_KEYS, "indented", "stated", "severity", "role"}
_SHORTEST_TRIGGER = 2
_LONGEST_TRIGGER = 200


def shipped_files() -> list[Path]:
    return sorted((resource_folder() / "rules").glob("*.toml"), key=lambda path: (path.stem == "generic", path.stem))


def load_rules() -> Rules:
    """The user's rules, then the shipped ones. A faulty file of the user's is left out and named in `faults`."""
    own: list[Rules] = []
    silenced: set[str] = set()
    faults: list[str] = []
    shipped = _shipped_rules()
    for path in sorted((config_folder() / "rules").glob("*.toml")):
        try:
            table = load_table(path)
            rules, names = _read(table, is_trusted=False), _silenced_names(table, _join([*own, shipped]))
        except DataFileError as error:
            faults.append(str(error))
        else:
            own.append(rules)
            silenced.update(names)
    joined = _join([*own, shipped])
    return Rules(
        tuple(rule._replace(severity=None) if rule.name in silenced else rule for rule in joined.rules),
        tuple(ending for ending in joined.endings if ending.name not in silenced),
        tuple(layout for layout in joined.layouts if layout.name not in silenced),
        joined.boundaries,
        tuple(faults),
    )


def _shipped_rules() -> Rules:
    joined = _join([_read(table, is_trusted=True) for table in load_shipped(shipped_files())])
    return joined._replace(rules=tuple(sorted(joined.rules, key=_precedence)))


def _precedence(rule: Rule) -> tuple[bool, bool]:
    return rule.severity is not None, rule.role not in (Role.EXIT, Role.FATAL)


def _join(parts: list[Rules]) -> Rules:
    return Rules(
        tuple(rule for part in parts for rule in part.rules),
        tuple(ending for part in parts for ending in part.endings),
        tuple(layout for part in parts for layout in part.layouts),
        tuple(boundary for part in parts for boundary in part.boundaries),
    )


def _silenced_names(table: Table, known: Rules) -> tuple[str, ...]:
    names = {entry.name for entries in (known.rules, known.endings, known.layouts) for entry in entries}
    for name in table.strings("silence"):
        if name not in names:
            raise table.error("silence", f"no rule is named {name!r}")
    return table.strings("silence")


def _read(table: Table, is_trusted: bool) -> Rules:
    """Compiling every shipped pattern would slow each start, so tests check those instead."""
    table.allow_only(("version", "silence", "rule", "verdict", "layout", *(["boundaries"] if is_trusted else [])))
    return Rules(
        tuple(_rule(entry, is_trusted) for entry in table.tables("rule")),
        tuple(_ending(entry, is_trusted) for entry in table.tables("verdict")),
        tuple(_layout(entry, is_trusted) for entry in table.tables("layout")),
        table.strings("boundaries"),
    )


def _rule(table: Table, is_trusted: bool) -> Rule:
    table.allow_only(_RULE_KEYS)
    severity = _SEVERITIES[table.choice("severity", _SEVERITIES, "error")]
    options: dict[str, Any] = {key: table.pattern_text(key, is_trusted) for key in table.among(_PATTERN_KEYS)}
    return Rule(
        table.require("name", str),
        _triggers(table) if severity or "triggers" in table else (),
        table.pattern_text("pattern", is_trusted),
        severity,
        _ROLES[table.choice("role", _ROLES, "diagnostic")],
        indented=table.get("indented", bool, False),
        stated=_STATED[table.choice("stated", _STATED, "match")],
        **options,
    )


def _ending(table: Table, is_trusted: bool) -> Ending:
    table.allow_only((*_COMMON_KEYS, "result", "scope", "unless"))
    return Ending(
        table.require("name", str),
        _triggers(table),
        table.pattern_text("pattern", is_trusted),
        _VERDICTS[table.choice("result", _VERDICTS)],
        table.choice("scope", ("job", "tool"), "job") == "job",
        table.pattern_text("unless", is_trusted) if "unless" in table else "",
    )


def _layout(table: Table, is_trusted: bool) -> Layout:
    table.allow_only((*_COMMON_KEYS, "error", "warning"))
    if not is_trusted and "level" not in table.pattern("pattern").groupindex:
        raise table.error("pattern", "must have a group (?P<level>...)")
    return Layout(
        table.require("name", str),
        table.pattern_text("pattern", is_trusted),
        _triggers(table),
        table.pattern_text("error", is_trusted),
        table.pattern_text("warning", is_trusted) if "warning" in table else "",
    )


def _triggers(table: Table) -> tuple[str, ...]:
    triggers = table.strings("triggers")
    if not triggers:
        raise table.error("triggers", "missing")
    if not all(
        _SHORTEST_TRIGGER <= len(trigger) <= _LONGEST_TRIGGER and "\n" not in trigger[:-1] for trigger in triggers
    ):
        raise table.error("triggers", f"each must be {_SHORTEST_TRIGGER} to {_LONGEST_TRIGGER} characters of one line")
    return triggers
