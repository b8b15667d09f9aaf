"""Run a filter over a few lines."""

from tests.growing import TINY, scan_in_pieces
from viewer.query import Filter, Pattern, Search


def search(data, filter, problems=None, limits=TINY):
    lines = scan_in_pieces(data.encode() if isinstance(data, str) else data, limits=limits)
    job = Search(filter)
    while job.advance(lines, problems, 0):
        pass
    return job.matches


def shown(data, filter, **options):
    matches = search(data, filter, **options)
    return matches.lines(0, len(matches))


def grep(text, *, ignore_case=False, whole_word=False, **conditions):
    return Filter(include=(Pattern(text, True, ignore_case, whole_word),), **conditions)
