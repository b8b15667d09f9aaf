"""What a rule file says, once read. Patterns stay text until a trigger calls for them: few ever do."""

import re
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from viewer.problems.problem import Severity

compiled = cache(re.compile)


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


class Rule(NamedTuple):
    """The shape of one kind of problem. Patterns are searched for in a line's body."""

    name: str
    triggers: tuple[str, ...]  # the line holds one of these, letter for letter
    pattern: str
    severity: Severity | None  # None marks lines that only look like problems
    role: Role
    before: str = ""  # lines above that belong to it
    continues: str = ""  # lines below that belong to it
    ends: str = ""  # its last line
    states: str = ""  # the line that states it, where that is not the one that matched
    needs: str = ""  # the next line that is not blank must match


class Ending(NamedTuple):
    """A line with which a job or a tool closes."""

    name: str
    triggers: tuple[str, ...]
    pattern: str
    verdict: Verdict  # UNKNOWN says that the job came to its end, but not how
    is_job: bool  # a tool's word counts only where no runner has the last one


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
    faults: tuple[str, ...] = ()  # a message for each file that was left out
