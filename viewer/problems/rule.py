"""What a rule file says, once read. Patterns stay text until a trigger calls for them: few ever do."""

import re
from enum import StrEnum
from typing import NamedTuple

from viewer.problems.problem import Severity
from viewer.text.patterns import compiled


class Verdict(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    UNKNOWN = "unknown"


class Role(StrEnum):
    """What an error says about why a build failed."""

    FATAL = "fatal"  # the job was stopped from outside: a time-out, no memory, a full disk
    DIAGNOSTIC = "diagnostic"  # a tool says what is wrong
    TEST = "test"  # a failed test, in detail
    MENTION = "mention"  # a failed test, by name alone
    GENERIC = "generic"  # it looks like an error, of no tool that we know
    SUMMARY = "summary"  # a tool sums up, or passes on, the failures above it
    EXIT = "exit"  # the runner reports that a command failed


class Stated(StrEnum):
    """Which line states a problem, unless the rule's `states` picks one."""

    MATCH = "match"
    ABOVE = "above"  # the one line `before` the match, if there is one
    LAST = "last"  # the line that `ends` it


class Rule(NamedTuple):
    """The shape of one kind of problem. Patterns are searched for in a line's body."""

    name: str
    triggers: tuple[str, ...]  # the line holds one of these, letter for letter; with none, any other rule's will do
    pattern: str
    severity: Severity | None  # None marks lines that only look like problems
    role: Role
    unless: str = ""  # the line must not match this
    needs: str = ""  # the next line that is not blank must match this
    before: str = ""  # lines above that belong to it
    continues: str = ""  # lines below that belong to it
    until: str = ""  # the first line below that does not
    ends: str = ""  # its last line
    resumes: str = ""  # a line after the last that takes it up again
    states: str = ""  # a line below that it must have, and that states it
    indented: bool = False  # lines below that are indented deeper belong to it
    stated: Stated = Stated.MATCH


class Ending(NamedTuple):
    """A line with which a job or a tool closes."""

    name: str
    triggers: tuple[str, ...]
    pattern: str
    verdict: Verdict  # UNKNOWN: a job came to its end without saying how, or a tool is still at work
    is_job: bool  # a tool's word counts only where no runner has the last one
    unless: str = ""  # the whole line, prefix included, must not match this


class Layout(NamedTuple):
    """Where a server's records keep their level."""

    name: str
    pattern: str  # matches a record from its start, with the level in its group `level`
    triggers: tuple[str, ...]  # every warning and error record holds one
    error: str  # matches the whole of a level that means an error
    warning: str


class Rules(NamedTuple):
    rules: tuple[Rule, ...]  # where several match a line, the first wins
    endings: tuple[Ending, ...]
    layouts: tuple[Layout, ...]
    boundaries: tuple[str, ...]  # patterns for the start of a runner's own lines
    faults: tuple[str, ...] = ()  # a message for each file that was left out

    @property
    def boundary(self) -> re.Pattern[str]:
        return compiled("|".join(f"(?:{pattern})" for pattern in self.boundaries))
