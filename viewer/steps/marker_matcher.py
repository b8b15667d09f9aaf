"""Try one marker on one frame of a line, and read what it says."""

import math
import re
from collections.abc import Callable, Iterable
from itertools import islice
from string import Formatter

from viewer.formats.dialects import Action, Marker, Status, read_status
from viewer.index import Block, Candidate
from viewer.text.patterns import compiled
from viewer.text.prefixes import body
from viewer.text.units import shortened
from viewer.text.values import UNESCAPERS, read_duration, read_time

TITLE_LENGTH = 160
_BLANKS_BEHIND = 3
_TELLING_GROUPS = ("key", "flow", "status", "time", "began", "duration", "duration_ms")

# A `MarkerMatch` as plain values, which pass cheaply between processes: the marker's number, its two lines counted from
# the block's first, its time, and what else it says.
_Captures = tuple[str, str, str, Status | None, float, float]
PackedMatch = tuple[int, int, int, float, _Captures]


class Frame:
    """One CR frame of a candidate line."""

    def __init__(self, block: Block, candidate: Candidate, text: str, later: list[str]) -> None:
        self.block = block
        self.candidate = candidate
        self.text = text
        self.body = body(text)
        self.later = later  # the next few non-empty frames of the line


class MarkerMatch:
    """A marker on a line of the log. Times are NaN where it gives none."""

    def __init__(self, marker: Marker, line: int, end_line: int, time: float, captures: _Captures) -> None:
        self.marker = marker
        self.line = line  # where a step that it opens begins
        self.end_line = end_line  # where a step that it closes ends
        self.time = time
        self.title, self.key, self.flow, self.status, self.began, self.seconds = captures


class MarkerMatcher:
    """A marker, ready for use. `time_of` is asked where the marker itself tells no time."""

    def __init__(self, number: int, marker: Marker, time_of: Callable[[Frame, Action], float]) -> None:
        pattern = compiled(marker.pattern)
        self._number = number
        self.marker = marker
        self.search = pattern.search
        is_conditional = marker.inside or marker.unless_inside or marker.action in (Action.CLOSE, Action.RESULT)
        self.has_last_word = not (is_conditional or marker.also)
        self._time_of = None if marker.action is Action.IGNORE else time_of
        self._looks_around = bool(marker.after or marker.ahead or marker.behind)
        named = (name for _, name, _, _ in Formatter().parse(marker.title + marker.key) if name)
        self._no_groups = dict.fromkeys((*_TELLING_GROUPS, *named), "")
        is_terse = not (pattern.groupindex or self._looks_around)  # as most end markers are
        self._fixed_captures = self._read(self._no_groups) if is_terse else None

    def confirm(self, match: re.Match[str], frame: Frame) -> PackedMatch | None:
        """What a frame says that `search` has matched. None where the lines around it rule the marker out."""
        row = frame.candidate.row
        end_row = row - 1 if frame.later else row
        groups = self._no_groups if self._fixed_captures else self._no_groups | match.groupdict("")
        if self._looks_around:
            if (distance := self._look_around(frame, groups)) is None:
                return None
            row -= distance
        if groups["time"]:
            time = read_time(groups["time"])
        else:
            time = self._time_of(frame, self.marker.action) if self._time_of else math.nan
        return self._number, row, end_row, time, self._fixed_captures or self._read(groups)

    def _look_around(self, frame: Frame, groups: dict[str, str]) -> int | None:
        """Add what the neighbouring lines capture. Returns how far above the frame its step begins."""
        marker = self.marker
        if marker.after and not _capture(_first_match(marker.after, frame.later, marker.until), groups):
            return None
        if marker.ahead:
            following = frame.block.texts_after if marker.whole_line else frame.block.bodies_after
            texts = islice(following(frame.candidate), marker.reach)
            if not _capture(_first_match(marker.ahead, texts, marker.until), groups):
                return None
        if not marker.behind:
            return 0
        distance, text = _nearest_behind(frame)
        behind = compiled(marker.behind)
        if not _capture(behind.search(text), groups):
            return None
        return distance if "title" in behind.groupindex else 0

    def _read(self, groups: dict[str, str]) -> _Captures:
        marker = self.marker
        title = marker.title.format_map(groups) or groups["key"]
        if marker.unescape:
            title = UNESCAPERS[marker.unescape](title)
        title = shortened(" ".join(title.split()), TITLE_LENGTH)
        duration = groups["duration"] or (groups["duration_ms"] and groups["duration_ms"] + "ms")
        key = (marker.key.format_map(groups).strip()[:TITLE_LENGTH] or title).lower()
        status = (read_status(groups["status"]) if groups["status"] else None) or marker.status
        began = read_time(groups["began"]) if groups["began"] else math.nan
        seconds = read_duration(duration) if duration else math.nan
        return title, key, groups["flow"][:TITLE_LENGTH], status, began, seconds


def _capture(match: re.Match[str] | None, groups: dict[str, str]) -> bool:
    if match and match.lastindex:
        groups.update((name, text) for name, text in match.groupdict().items() if text)
    return match is not None


def _first_match(pattern: str, texts: Iterable[str], until: str = "") -> re.Match[str] | None:
    search, stops = compiled(pattern).search, compiled(until).search
    for text in map(str.rstrip, texts):
        if match := search(text):
            return match
        if until and stops(text):
            break
    return None


def _nearest_behind(frame: Frame) -> tuple[int, str]:
    """The nearest earlier line that is not blank, and how far back it is."""
    for distance, text in enumerate(islice(frame.block.texts_before(frame.candidate), _BLANKS_BEHIND), 1):
        if found := body(text).rstrip():
            return distance, found
    return 0, ""
