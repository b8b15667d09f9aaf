"""The analysis that rides along with the scan and turns marker lines into steps."""

import math
from collections.abc import Iterable
from functools import lru_cache, partial
from itertools import islice

from viewer.index import Block, Candidate, Lines
from viewer.steps.builder import StepBuilder
from viewer.steps.catalog import PLAIN, Dialects
from viewer.steps.dialect import Action, Dialect, Marker
from viewer.steps.sighting import Frame, Sighting, compiled, sight
from viewer.steps.tree import Job, StepTree
from viewer.steps.values import read_time
from viewer.text.prefixes import body
from viewer.text.timestamps import find_stamp
from viewer.text.visible import decode

MAX_STEPS = 120_000  # with more, the window would pass 200 MB
MAX_MARKER_LINES = 1_000_000
_MAX_FRAMES = 64
_LATER_FRAMES = 4
_STAMP_REACH = 8
_STAMP_SAMPLE = 200
_STAMPED_SHARE = 0.25
_LIMIT_MET = f"steps are shown for the first {MAX_STEPS:,} steps or {MAX_MARKER_LINES:,} marker lines only"


class StepFinder:
    """An `Analysis`. `format` names the leading dialect, or `plain` for none; without it, the log's head decides."""

    def __init__(self, dialects: Dialects, format: str | None = None) -> None:
        self._dialects = dialects
        self._is_plain = format == PLAIN
        self._asked_for = None if format in (None, PLAIN) else dialects.named(str(format))
        self.begin([])

    def begin(self, head: list[str]) -> None:
        self._lead = self._asked_for or (self._dialects.detect_host(head) if head and not self._is_plain else None)
        self._active = [] if self._is_plain else self._dialects.active_under(self._lead)
        self._markers = [marker for dialect in self._active for marker in dialect.markers]
        self._by_trigger: dict[bytes, list[int]] = {}
        for number, marker in enumerate(self._markers):
            for trigger in marker.triggers:
                self._by_trigger.setdefault(trigger, []).append(number)
        self._markers_for = lru_cache(256)(partial(_markers_for, self._markers, list(self._by_trigger.values())))
        stamps = [stamp.seconds for text in head[:_STAMP_SAMPLE] if (stamp := find_stamp(text))]
        # In a log that is not stamped throughout, a time at the start of a line is some tool's own.
        self._is_stamped = len(stamps) > _STAMPED_SHARE * len(head[:_STAMP_SAMPLE])
        self._start = stamps[0] if self._is_stamped else math.nan
        self._builder = StepBuilder(self._markers)
        self._marker_lines = self._committed_marker_lines = 0

    @property
    def host(self) -> str | None:
        """The CI service whose log this is, or `diff`."""
        return self._lead.name if self._lead and self._lead.detect else None

    @property
    def mutes_problems(self) -> bool:
        return bool(self._lead and self._lead.mutes_problems)

    @property
    def triggers(self) -> tuple[bytes, ...]:
        return () if self._is_full else tuple(self._by_trigger)

    def prepare(self, block: Block) -> None:
        """Markers are sparse, so there is no dense work."""

    def read(self, block: Block, candidates: list[Candidate], prepared: None) -> None:
        if block.first_line == 0:
            on_first_line = sum(candidate.row == 0 for candidate in candidates[:1])
            self._read_lines(block, candidates[:on_first_line])
            self._open_first_step()
            candidates = candidates[on_first_line:]
        self._read_lines(block, candidates)

    def commit(self) -> None:
        self._builder.commit()
        self._committed_marker_lines = self._marker_lines

    def rollback(self) -> None:
        self._builder.rollback()
        self._marker_lines = self._committed_marker_lines

    def tree(self, lines: Lines, *, is_growing: bool = False) -> StepTree:
        last_texts = list(lines.texts(max(0, len(lines) - _STAMP_REACH))) if self._is_stamped else []
        finish = _first_time(reversed(last_texts))
        ended = self._builder.fork()
        running = ended.open_rows if is_growing else []
        ended.end_all(len(lines) - 1, finish)
        lead = self._lead or self._outermost_dialect()
        job = Job(
            format=lead.name if lead else PLAIN,
            format_title=lead.title if lead else "Plain text",
            start=self._start,
            finish=finish,
            syntax=tuple(dialect.syntax for dialect in self._active if dialect.syntax),
            limits_met=(_LIMIT_MET,) if self._is_full else (),
        )
        return StepTree(ended.table, running, job)

    @property
    def _is_full(self) -> bool:
        return len(self._builder.table) >= MAX_STEPS or self._marker_lines >= MAX_MARKER_LINES

    def _outermost_dialect(self) -> Dialect | None:
        markers = self._builder.table.markers[:1000]
        return self._dialects.named(min(markers, key=lambda marker: marker.rank).dialect) if markers else None

    def _open_first_step(self) -> None:
        marker = next((marker for marker in self._lead.markers if marker.opens_log), None) if self._lead else None
        if marker and not len(self._builder.table):
            title, nan = marker.title, math.nan
            self._builder.apply(Sighting(marker, 0, 0, title, title.lower(), "", None, self._start, nan, nan))

    def _read_lines(self, block: Block, candidates: list[Candidate]) -> None:
        for candidate in candidates:
            if self._is_full:
                return
            self._marker_lines += 1
            markers = self._markers_for(tuple(candidate.triggers))
            frames = [text for text in map(str.rstrip, block.frames(candidate)) if text]
            frames[_MAX_FRAMES // 2 : -_MAX_FRAMES // 2] = []
            for place, text in enumerate(frames, 1):
                later = frames[place : place + _LATER_FRAMES]
                self._read_frame(Frame(block, candidate, text, body(text), later), markers)
            if self._is_full:
                self._builder.end_all(block.first_line + candidate.row, math.nan)

    def _read_frame(self, frame: Frame, markers: list[Marker]) -> None:
        """The first marker that applies is the only one, unless it says `also`."""
        for marker in markers:
            seen = sight(marker, frame, self._time_of) if self._builder.admits(marker) else None
            if seen and self._builder.apply(seen) and not marker.also:
                return

    def _time_of(self, frame: Frame, action: Action) -> float:
        block, candidate = frame.block, frame.candidate
        if self._lead and self._lead.raw_time:
            match = compiled(self._lead.raw_time).search(decode(block.raw_line(candidate.row)[:200]))
            if match and match.lastindex:
                return read_time(match[match.lastindex])
        if not self._is_stamped:
            return math.nan
        if stamp := find_stamp(frame.text):
            return stamp.seconds
        neighbours = block.texts_after(candidate) if action is Action.OPEN else block.texts_before(candidate)
        return _first_time(islice(neighbours, _STAMP_REACH))


def _markers_for(markers: list[Marker], by_trigger: list[list[int]], triggers: tuple[int, ...]) -> list[Marker]:
    return [markers[number] for number in sorted({number for trigger in triggers for number in by_trigger[trigger]})]


def _first_time(texts: Iterable[str]) -> float:
    return next((stamp.seconds for text in texts if (stamp := find_stamp(text))), math.nan)
