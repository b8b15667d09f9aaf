"""What the view says while it has no line to show."""

from collections.abc import Iterable

from viewer.index import Lines
from viewer.log import Snapshot
from viewer.text.controls import defuse
from viewer.text.timestamps import find_stamp
from viewer.ui.tab.live_search import LiveSearch

_SAMPLE_LINES = 200  # at each end; this runs on the UI thread


def placeholder(snapshot: Snapshot, search: LiveSearch) -> str:
    if not snapshot.lines:
        return "Waiting for input…" if snapshot.is_growing else "The log is empty."
    if search.fault:
        return "The filter could not be applied."
    if not search.is_complete:
        return f"Filtering… {search.share:.0%}"
    has_period = search.wanted.since or search.wanted.until
    return "No line matches the filter." + (f"\n{_times_of(snapshot.lines)}" if has_period else "")


def _times_of(lines: Lines) -> str:
    numbers = range(len(lines))
    first, last = _first_time(lines, numbers[:_SAMPLE_LINES]), _first_time(lines, numbers[::-1][:_SAMPLE_LINES])
    if first and last:
        return f"The log runs from {first} to {last}."
    if first or last:
        return f"The log {'starts' if first else 'ends'} at {first or last}."
    where = "this log has none" if len(lines) <= 2 * _SAMPLE_LINES else "there are none near the start or the end"
    return f"A range of time needs timestamps, and {where}."


def _first_time(lines: Lines, numbers: Iterable[int]) -> str:
    """As the log wrote it."""
    for text in map(lines.text, numbers):
        if stamp := find_stamp(text):
            return defuse(text[stamp.start : stamp.end].strip("[] \t"))
    return ""
