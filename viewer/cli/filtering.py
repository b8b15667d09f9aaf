"""Turn the filter options into a filter."""

from dataclasses import replace

from viewer.cli.options import Options
from viewer.log import Snapshot
from viewer.problems import Severity
from viewer.query import Filter, Matches, Pattern, Search


def make_filter(options: Options) -> Filter:
    """All but `--step`, whose lines only the log can tell."""

    def pattern(text: str) -> Pattern:
        return Pattern(text, not options.fixed, options.ignore_case, options.whole_word)

    return Filter(
        include=tuple(map(pattern, options.grep)),
        exclude=tuple(map(pattern, options.exclude)),
        match_all=options.all_match,
        level=Severity[options.level.upper()] if options.level else None,
        since=options.since,
        until=options.until,
        context=options.context,
    )


class Filtering:
    """The filter of the options, kept up with a log. Making one checks the patterns and times."""

    def __init__(self, options: Options) -> None:
        self._step = options.step
        self._search = Search(make_filter(options))

    def matches(self, snapshot: Snapshot) -> Matches:
        if self._step is not None:
            wanted = replace(self._search.filter, ranges=snapshot.steps.ranges(snapshot.steps.titled(self._step)))
            self._search = self._search if wanted == self._search.filter else Search(wanted)
        while self._search.advance(snapshot.lines, snapshot.problems):
            pass
        return self._search.matches
