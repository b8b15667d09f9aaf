"""One step of a build."""

from typing import NamedTuple

from viewer.formats.dialects import Status


class Step(NamedTuple):
    title: str
    depth: int  # 0 at the top
    parent: int | None  # its place in the tree's sequence
    line: int
    end_line: int  # its last line
    status: Status
    start: float | None  # when it began, in seconds from the start of the job
    seconds: float | None
