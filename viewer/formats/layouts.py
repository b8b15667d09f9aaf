"""What a layout says: where a log's records keep their time, level, message and fields."""

import re
from enum import IntEnum, StrEnum
from functools import lru_cache
from typing import Any, NamedTuple

from viewer.formats.fields import PAIR, Fields, as_text, field_at, json_object, pairs_in, typed, without
from viewer.support.datafile import Table, load_shipped
from viewer.support.folders import resource_folder
from viewer.text.patterns import compiled

HEADER_REACH = 4000  # a pattern sees this many characters of a line
SPECIAL_GROUPS = ("time", "level", "message")


class Level(IntEnum):
    """A record's level. The last two equal the `Severity` of the same name, and none is false."""

    NONE = -3
    DEBUG = -2
    INFO = -1
    WARNING = 1
    ERROR = 2

    @property
    def label(self) -> str | None:
        return None if self is Level.NONE else self.name.lower()


LEVEL_WORDS = {
    word: level
    for level, words in {
        Level.DEBUG: "trace trce trac trc verbose vrb debug dbug debu dbg fine finer finest silly",
        Level.INFO: "info inf information informational notice note log config system success detail hint statement",
        Level.WARNING: "warn warning wrn",
        Level.ERROR: "error erro eror err fatal fata ftl crit critical severe panic dpanic alert emerg emergency "
        "fail failure",
    }.items()
    for word in words.split()
}
LEVEL_LETTERS = dict.fromkeys("VTD", Level.DEBUG) | dict.fromkeys("IN", Level.INFO) | {"W": Level.WARNING}
LEVEL_LETTERS |= dict.fromkeys("EFC", Level.ERROR)
# The numbers from which a level is info, a warning and an error. Syslog counts down, within each facility's eight.
_SCALES = {
    "pino": (30, 40, 50),
    "python": (20, 30, 40),
    "otel": (9, 13, 17),
    "http": (100, 500, 500),
    "syslog": (1, 3, 4),
}


class Syntax(StrEnum):
    TEXT = "text"
    JSON = "json"
    LOGFMT = "logfmt"
    COLUMNS = "columns"  # named by a `#Fields:` line
    INFERRED = "inferred"  # stands for the pattern that is worked out from a log


class Reading(NamedTuple):
    """What a layout finds in one line."""

    time: str | None
    level: Level
    message: str
    fields: Fields
    is_structured: bool = False
    has_header: bool = False  # it is of a layout that is no wrapper
    is_keyed: bool = False  # and that one is JSON or logfmt, so its message holds no further fields


class Layout(NamedTuple):
    name: str  # for `silence`; several may share one
    title: str = ""
    syntax: Syntax = Syntax.TEXT
    pattern: str = ""  # matches a record from its start; its named groups are the fields
    then: str = ""  # the rest of the header, which a record may lack
    needs: str = ""  # text that every record holds
    is_wrapper: bool = False  # its message is a line of another log
    time_keys: tuple[str, ...] = ()  # of JSON and logfmt; the first that a record has counts
    level_keys: tuple[str, ...] = ()
    message_keys: tuple[str, ...] = ()
    scale: str = ""  # of levels that are numbers
    levels: tuple[tuple[Level, str], ...] = ()  # patterns for the whole of a level, where the usual words will not do
    triggers: tuple[str, ...] = ()  # every warning and error holds one; with none, every line is read
    is_users: bool = False  # so its pattern may look anywhere in a line, and tell one digit from another

    @property
    def is_structured(self) -> bool:
        return self.syntax in (Syntax.JSON, Syntax.LOGFMT) and not self.is_wrapper

    @property
    def expression(self) -> re.Pattern[str]:
        """The whole header. The group `_head` ends where the line is known to be a record, `_whole` after `then`."""
        if self.is_users and self.syntax is Syntax.TEXT:
            return compiled(self.pattern)
        return compiled(
            _logfmt_pattern(self) if self.syntax is Syntax.LOGFMT else _text_pattern(self.pattern, self.then)
        )

    @property
    def group_fields(self) -> list[str]:
        names = () if self.syntax is Syntax.JSON else self.expression.groupindex
        return [name for name in names if name not in SPECIAL_GROUPS and not name.startswith("_")]

    def level_of(self, written: Any) -> Level:
        return (
            Level.NONE if written is None else _level_of(as_text(written)[:40], self.levels, self.scale, self.is_users)
        )

    def read(self, text: str, with_fields: bool = True) -> Reading | None:
        """None where the line is not of this layout."""
        if self.syntax is Syntax.JSON:
            fields = json_object(text)
            return None if fields is None else self._read_keys(fields)
        match = self.expression.match(text, 0, HEADER_REACH)
        if not match or self.syntax is Syntax.LOGFMT:
            return match and self._read_keys(pairs_in(text))
        groups = match.groupdict()
        names = self.group_fields if with_fields else ()
        fields = {name: typed(value) for name in names if (value := groups[name]) not in (None, "", "-")}
        message = text[match.end() :] if groups.get("message") is None else groups["message"]
        return Reading(groups.get("time"), self.level_of(groups.get("level") or None), message, fields)

    def _read_keys(self, fields: Fields) -> Reading:
        time, level, message = (
            next((key for key in keys if field_at(fields, key) is not None), "")
            for keys in (self.time_keys, self.level_keys, self.message_keys)
        )
        return Reading(
            as_text(field_at(fields, time)) if time else None,
            self.level_of(field_at(fields, level)) if level else Level.NONE,
            message_text(field_at(fields, message)) if message else "",
            without(fields, (time, message, "" if self.scale == "http" else level)),
        )


def message_text(value: Any) -> str:
    """The journal writes a message that is not plain text as an array of bytes."""
    if isinstance(value, list) and all(type(item) is int and 0 <= item < 256 for item in value):
        value = bytes(value).decode("utf-8", "replace")
    return "" if value is None else as_text(value).rstrip("\r\n")


@lru_cache(maxsize=1024)
def _level_of(written: str, patterns: tuple[tuple[Level, str], ...], scale: str, is_users: bool) -> Level:
    for level, pattern in patterns:
        if compiled(pattern).fullmatch(written):
            return level
    if written.isdecimal() and scale:
        number = 7 - int(written) % 8 if scale == "syslog" else int(written)
        return (Level.DEBUG, Level.INFO, Level.WARNING, Level.ERROR)[sum(number >= least for least in _SCALES[scale])]
    word = written.strip().rstrip("0123456789+")
    level = LEVEL_LETTERS.get(word) or LEVEL_WORDS.get(word.lower(), Level.NONE)
    # A user who says what an error is has said all that is one.
    return min(level, Level.INFO) if is_users and Level.ERROR in dict(patterns) else level


def _text_pattern(pattern: str, then: str) -> str:
    return f"(?:{pattern})(?P<_head>)(?:(?:{then})(?P<_whole>))?"


@lru_cache(maxsize=16)
def _logfmt_pattern(layout: Layout) -> str:
    values = (r'(?<=")[^"]*+|[^\s"]++', r"[\w+]++", r'(?<=")(?>(?:[^"\\]++|\\.)*)|[^\s"]++')
    keys = (layout.time_keys, layout.level_keys, layout.message_keys)
    looks = (
        rf'(?=(?:(?:{PAIR} ++)*?(?:{"|".join(map(re.escape, names))})="?+(?P<{group}>{value}))?)'
        for group, names, value in zip(SPECIAL_GROUPS, keys, values, strict=True)
        if names
    )
    return _text_pattern("".join(looks) + rf"{PAIR} ++[\w.@/#-]++=", "")


def shipped_layouts() -> tuple[Layout, ...]:
    """Of two that fit a log equally well, the earlier wins."""
    files = load_shipped(sorted((resource_folder() / "layouts").glob("*.toml")))
    return tuple(read_layout(table) for file in files for table in file.tables("layout"))


_LEVEL_KEYS = {"error": Level.ERROR, "warning": Level.WARNING, "info": Level.INFO, "debug": Level.DEBUG}
_USERS_KEYS = (
    *("name", "title", "syntax", "pattern", "needs", "wrapper", "time", "level", "message", "scale", "triggers"),
    *("examples", "counterexamples", *_LEVEL_KEYS),
)


def read_layout(table: Table) -> Layout:
    """One `[[layout]]`. Compiling every shipped pattern would slow each start, so tests check those instead."""
    is_trusted = not table.is_users
    table.allow_only((*_USERS_KEYS, "then", "reads") if is_trusted else _USERS_KEYS)
    syntaxes = list(Syntax) if is_trusted else [Syntax.TEXT, Syntax.JSON, Syntax.LOGFMT]
    syntax, is_wrapper = Syntax(table.choice("syntax", syntaxes, "text")), table.get("wrapper", bool, False)
    needs_group = not is_trusted and syntax is Syntax.TEXT and not is_wrapper
    if needs_group and not {"level", "time"} & compiled(table.pattern("pattern")).groupindex.keys():
        raise table.error("pattern", "must have a group (?P<level>...) or (?P<time>...)")
    if any(len(trigger) < 2 or "\n" in trigger[:-1] or len(trigger) > 200 for trigger in table.strings("triggers")):
        raise table.error("triggers", "each must be 2 to 200 characters of one line")
    name = table.require("name", str)
    return Layout(
        name,
        table.get("title", str, name),
        syntax,
        table.pattern("pattern") if syntax is Syntax.TEXT else "",
        table.get("then", str, ""),
        table.get("needs", str, ""),
        is_wrapper,
        table.strings("time"),
        table.strings("level"),
        table.strings("message"),
        scale=table.choice("scale", _SCALES, ""),
        levels=tuple((level, table.pattern(key)) for key, level in _LEVEL_KEYS.items() if key in table),
        triggers=table.strings("triggers"),
        is_users=not is_trusted,
    )
