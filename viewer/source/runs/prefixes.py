"""Tell whether the lines of one file begin with the names of their jobs, which makes it a run."""

import codecs
import functools
import re

from viewer.support.datafile import Table, load_shipped
from viewer.support.folders import resource_folder

LONGEST_PREFIX = 2 << 10  # bytes
_LINES_BEFORE_FIRST_JOB = 3  # such as the command, in a copy of the terminal


def layout_tables() -> list[Table]:
    return load_shipped(sorted((resource_folder() / "runs").glob("*.toml")))


@functools.cache
def job_prefixes() -> list[bytes]:
    return [table.require("line", str).encode() for file in layout_tables() for table in file.tables("prefix")]


def find_job_prefix(head: bytes) -> tuple[bytes, bytes] | None:
    """The pattern with which the lines of `head` name their job, and the first job's name."""
    lines = head.removeprefix(codecs.BOM_UTF8).split(b"\n")[: _LINES_BEFORE_FIRST_JOB + 1]
    matches = ((prefix, re.match(prefix, line)) for line in lines if b"\t" in line for prefix in job_prefixes())
    return next(((prefix, match["job"]) for prefix, match in matches if match), None)
