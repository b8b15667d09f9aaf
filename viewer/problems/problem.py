"""One error or warning, with all the lines that belong to it."""

from enum import IntEnum
from typing import NamedTuple


class Severity(IntEnum):
    WARNING = 1
    ERROR = 2


class Problem(NamedTuple):
    line: int  # the line that states it
    first_line: int
    end_line: int  # its last line
    severity: Severity
    text: str
