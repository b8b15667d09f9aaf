"""All dialects, shipped and the user's, and which of them are on for a log."""

import re
from functools import cache
from typing import NamedTuple

from viewer.datafile import DataFileError, load_shipped, load_table
from viewer.errors import SteplogError
from viewer.folders import config_folder, resource_folder
from viewer.steps.dialect import Dialect, read_dialect

PLAIN = "plain"


class UnknownFormatError(SteplogError):
    """A format was asked for by a name that no dialect has."""


class Dialects(NamedTuple):
    by_name: dict[str, Dialect]
    faults: tuple[str, ...]  # one for each file of the user's that was left out

    def named(self, name: str) -> Dialect:
        if name not in self.by_name:
            raise UnknownFormatError(f"unknown format {name!r} (known: {', '.join(sorted([*self.by_name, PLAIN]))})")
        return self.by_name[name]

    def detect_host(self, head: list[str]) -> Dialect | None:
        text = "\n".join(line.removesuffix("\r") for line in head)
        hosts = sorted((each for each in self.by_name.values() if each.detect), key=lambda each: -each.priority)
        return next((host for host in hosts if re.search(host.detect, text, re.MULTILINE)), None)

    def active_under(self, lead: Dialect | None) -> list[Dialect]:
        """The dialects that are on, given the one that was detected or asked for. That one comes first."""
        if lead is None:
            return [each for each in self.by_name.values() if not each.detect or each.is_distinct]
        if lead.is_exclusive:
            return [lead]
        return [lead, *(each for each in self.by_name.values() if not each.detect and each is not lead)]


def load_dialects() -> Dialects:
    """A file of the user's replaces the shipped dialect of the same name."""
    by_name = {dialect.name: dialect for dialect in _shipped()}
    faults = []
    for path in sorted((config_folder() / "dialects").glob("*.toml")):
        try:
            dialect = read_dialect(load_table(path), path.stem)
        except DataFileError as error:
            faults.append(str(error))
        else:
            by_name[dialect.name] = dialect
    return Dialects(by_name, tuple(faults))


def check_format(name: str | None) -> None:
    """Raises `UnknownFormatError`."""
    if name not in (None, PLAIN):
        load_dialects().named(str(name))


@cache
def _shipped() -> list[Dialect]:
    paths = sorted((resource_folder() / "dialects").glob("*.toml"))
    return [read_dialect(table, path.stem, True) for path, table in zip(paths, load_shipped(paths), strict=True)]
