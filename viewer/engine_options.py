"""Turn the command line's options into what the engine takes, for the window and the printers alike."""

from viewer.formats.dialects import check_format
from viewer.formats.rules import Severity
from viewer.options import Options
from viewer.query import Filter, Pattern, Search
from viewer.source import SourceOptions


def check_options(options: Options) -> None:
    """Raises `SteplogError` for an unknown format, a bad pattern or a bad time."""
    check_format(options.format)
    Search(make_filter(options))


def source_options(options: Options) -> SourceOptions:
    return SourceOptions(options.encoding, options.as_stored, options.binary, options.member, options.rotated)


def make_filter(options: Options) -> Filter:
    """All but `--step`, whose lines only the log can tell."""

    def pattern(text: str) -> Pattern:
        return Pattern(text, not options.fixed, options.ignore_case, options.whole_word)

    is_new_since = options.new and options.against is None
    return Filter(
        include=tuple(map(pattern, options.grep)),
        exclude=tuple(map(pattern, options.exclude)),
        match_all=options.all_match,
        level=Severity[options.level.upper()] if options.level else None,
        since=None if is_new_since else options.since,
        until=options.until,
        context=options.context,
        kinds=tuple(options.kinds),
        hidden_kinds=tuple(options.hidden_kinds),
        new=options.new and options.against is not None,
        new_since=options.since if is_new_since else None,
    )
