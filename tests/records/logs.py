"""Open a few lines as a log, with block ends everywhere or nowhere."""

from typing import NamedTuple

from tests.growing import find_in_pieces
from viewer.formats.profile import Formats
from viewer.index import Limits, Lines
from viewer.problems import Problems
from viewer.query import Filter, Search
from viewer.records import RecordKeeper, Records

FORMATS = Formats()
WHOLE = Limits()


class Opened(NamedTuple):
    lines: Lines
    problems: Problems
    records: Records
    progress: None = None

    def matches(self, filter=None, **conditions):
        search = Search(filter or Filter(**conditions))
        while search.run(self, 0):
            pass
        return search.matches

    def shown(self, filter=None, **conditions):
        matches = self.matches(filter, **conditions)
        return matches.lines(0, len(matches))


def opened(text, limits=WHOLE, zone="UTC", formats=FORMATS):
    lines, found = find_in_pieces(text.encode() if isinstance(text, str) else text, formats, None, (), limits=limits)
    problems = found.problems.problems(lines)
    return Opened(lines, problems, RecordKeeper(zone=zone).records(lines, problems, found.profile))


def records_of(text, **options):
    return list(opened(text, **options).records)
