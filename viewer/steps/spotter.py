"""Find every marker that a candidate line may be. Which of them applies is decided later, in order."""

import math
from collections.abc import Iterable
from functools import lru_cache
from itertools import islice

from viewer.index import Block, Candidate, Owners
from viewer.steps.dialect import Action, Marker
from viewer.steps.sighting import Frame, Sighted, sight
from viewer.steps.values import read_time
from viewer.text.patterns import compiled
from viewer.text.prefixes import body
from viewer.text.timestamps import find_stamp
from viewer.text.visible import decode

STAMP_LINES = 8  # how far to look for a time, from a line that has none
_MAX_FRAMES = 64
_LATER_FRAMES = 4


class Spotter:
    def __init__(self, markers: list[Marker], raw_time: str, is_stamped: bool) -> None:
        self._markers = markers
        self._raw_time = raw_time
        self._is_stamped = is_stamped
        self._is_last_word = list(map(_always_applies, markers))
        owners = Owners(marker.triggers for marker in markers)
        self._markers_for = lru_cache(256)(owners.of)
        self.triggers = owners.triggers

    def sight_line(self, block: Block, candidate: Candidate) -> list[list[Sighted]]:
        """For each CR frame that holds a marker, all that it may be."""
        numbers = self._markers_for(candidate.triggers)
        frames = list(filter(None, map(str.rstrip, block.frames(candidate))))
        if len(frames) > _MAX_FRAMES:
            del frames[_MAX_FRAMES // 2 : -_MAX_FRAMES // 2]
        found = []
        for place, text in enumerate(frames, 1):
            frame = Frame(block, candidate, text, body(text), frames[place : place + _LATER_FRAMES])
            if sightings := self._sight_frame(frame, numbers):
                found.append(sightings)
        return found

    def _sight_frame(self, frame: Frame, numbers: list[int]) -> list[Sighted]:
        sightings = []
        for number in numbers:
            if sighted := sight(number, self._markers[number], frame, self._time_of):
                sightings.append(sighted)
                if self._is_last_word[number]:
                    break
        return sightings

    def _time_of(self, frame: Frame, action: Action) -> float:
        block, candidate = frame.block, frame.candidate
        if self._raw_time:
            match = compiled(self._raw_time).search(decode(block.raw_line(candidate.row)[:200]))
            if match and match.lastindex:
                return read_time(match[match.lastindex])
        if not self._is_stamped:
            return math.nan
        if stamp := find_stamp(frame.text):
            return stamp.seconds
        neighbours = block.texts_after(candidate) if action is Action.OPEN else block.texts_before(candidate)
        return first_time(islice(neighbours, STAMP_LINES))


def first_time(texts: Iterable[str]) -> float:
    return next((stamp.seconds for text in texts if (stamp := find_stamp(text))), math.nan)


def _always_applies(marker: Marker) -> bool:
    is_conditional = marker.inside or marker.unless_inside or marker.action in (Action.CLOSE, Action.RESULT)
    return not (is_conditional or marker.also)
