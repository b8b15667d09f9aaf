"""Try one marker on one frame of a line, and read what it says."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from itertools import islice
from typing import NamedTuple

from viewer.index import Block, Candidate
from viewer.steps.dialect import USUAL_KEY, USUAL_TITLE, Action, Marker
from viewer.steps.step import Status
from viewer.steps.values import UNESCAPERS, read_duration, read_status, read_time
from viewer.text.patterns import compiled
from viewer.text.prefixes import body
from viewer.text.units import shortened

TITLE_LENGTH = 160
_BLANKS_BEHIND = 3

# A `Sighting` as plain values, which pass cheaply between processes: the marker's number, its two lines counted from
# the block's first, and the other fields.
_Said = tuple[str, str, str, Status | None, float, float, float]
Sighted = tuple[int, int, int, _Said]


class Frame(NamedTuple):
    """One CR frame of a candidate line."""

    block: Block
    candidate: Candidate
    text: str
    body: str
    later: list[str]  # the next few non-empty frames of the line


class Sighting(NamedTuple):
    """Times are NaN where the marker gives none."""

    marker: Marker
    line: int  # where a step that it opens begins
    end_line: int  # where a step that it closes ends
    title: str
    key: str
    flow: str
    status: Status | None
    time: float
    began: float
    seconds: float


def sight(number: int, marker: Marker, frame: Frame, time_of: Callable[[Frame, Action], float]) -> Sighted | None:
    """`time_of` is asked where the marker itself tells no time."""
    match = compiled(marker.pattern).search(frame.text if marker.whole_line else frame.body)
    if not match:
        return None
    groups = _captured(match)
    row = frame.candidate.row
    end_row = row - bool(frame.later)
    if marker.after:
        if not (match := _first_match(marker.after, frame.later, marker.until)):
            return None
        groups |= _captured(match)
    if marker.ahead:
        following = frame.block.texts_after if marker.whole_line else frame.block.bodies_after
        if not (match := _first_match(marker.ahead, islice(following(frame.candidate), marker.reach), marker.until)):
            return None
        groups |= _captured(match)
    if marker.behind:
        distance, text = _nearest_behind(frame)
        if not (match := compiled(marker.behind).search(text)):
            return None
        groups |= _captured(match)
        row -= distance if "title" in match.re.groupindex else 0
    time = read_time(groups["time"]) if "time" in groups else time_of(frame, marker.action)
    if not groups and marker.title == USUAL_TITLE and marker.key == USUAL_KEY:  # most end markers say nothing more
        return number, row, end_row, ("", "", "", marker.status, time, math.nan, math.nan)
    return number, row, end_row, _read(marker, defaultdict(str, groups), time)


def _captured(match: re.Match[str]) -> dict[str, str]:
    return {name: text for name, text in match.groupdict().items() if text}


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


def _read(marker: Marker, groups: defaultdict[str, str], time: float) -> _Said:
    title = marker.title.format_map(groups) or groups["key"]
    if marker.unescape:
        title = UNESCAPERS[marker.unescape](title)
    title = shortened(" ".join(title.split()), TITLE_LENGTH)
    duration = groups["duration"] or (groups["duration_ms"] and groups["duration_ms"] + "ms")
    key = (marker.key.format_map(groups).strip()[:TITLE_LENGTH] or title).lower()
    status = (read_status(groups["status"]) if groups["status"] else None) or marker.status
    began = read_time(groups["began"]) if groups["began"] else math.nan
    seconds = read_duration(duration) if duration else math.nan
    return title, key, groups["flow"][:TITLE_LENGTH], status, time, began, seconds
