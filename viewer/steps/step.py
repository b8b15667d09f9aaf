"""One step of a build."""

from enum import StrEnum
from typing import NamedTuple


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    RUNNING = "running"
    SKIPPED = "skipped"
    UNKNOWN = "unknown"


class Step(NamedTuple):
    title: str
    depth: int  # 0 at the top
    parent: int | None  # its place in the tree's sequence
    line: int
    end_line: int  # its last line
    status: Status
    start: float | None  # when it began, in seconds from the start of the job
    seconds: float | None
