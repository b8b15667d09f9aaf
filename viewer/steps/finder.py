"""The analysis that rides along with the scan and turns marker lines into steps."""

import math
from collections.abc import Iterable
from itertools import islice

from viewer.formats.dialects import PLAIN, Dialect, Dialects
from viewer.index import Block, Candidate, Lines, Trigger
from viewer.steps.builder import StepBuilder
from viewer.steps.sighting import Sighted, Sighting
from viewer.steps.spotter import STAMP_LINES, Spotter, first_time, times_in
from viewer.steps.tree import Job, StepTree

MAX_STEPS = 120_000  # with more, the window would pass 200 MB
MAX_MARKER_LINES = 1_000_000
_STAMP_SAMPLE = 200
_STAMPED_SHARE = 0.25
_LIMIT_MET = f"steps are shown for the first {MAX_STEPS:,} steps or {MAX_MARKER_LINES:,} marker lines only"

_MarkerLine = tuple[int, list[list[Sighted]]]  # its row, and what was sighted in each of its frames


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
        self._start = _start_time(head[:_STAMP_SAMPLE])
        self._is_stamped = not math.isnan(self._start)
        self._spotter = Spotter(self._markers, self._lead.raw_time if self._lead else "", self._is_stamped)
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
    def triggers(self) -> tuple[Trigger, ...]:
        return () if self._is_full else self._spotter.triggers

    def prepare(self, block: Block) -> None:
        """Markers are sparse, so there is no dense work."""

    def examine(self, block: Block, candidates: list[Candidate], prepared: None) -> Iterable[_MarkerLine]:
        if self._is_full:
            return ()
        found = ((each.row, self._spotter.sight_line(block, each)) for each in candidates)
        return list(found) if block.first_line is None else found  # a block of nothing but markers makes 40 MB of them

    def holds(self, first_line: int, findings: Iterable[_MarkerLine]) -> bool:
        """What a marker says does not depend on those before it; only what it does."""
        return True

    def take(self, first_line: int, findings: Iterable[_MarkerLine]) -> None:
        marker_lines = iter(findings)
        if first_line == 0:
            first = list(islice(marker_lines, 1))
            self._take_lines(first_line, (each for each in first if each[0] == 0))
            self._open_first_step()
            self._take_lines(first_line, (each for each in first if each[0] > 0))
        self._take_lines(first_line, marker_lines)

    def commit(self) -> None:
        self._builder.commit()
        self._committed_marker_lines = self._marker_lines

    def rollback(self) -> None:
        self._builder.rollback()
        self._marker_lines = self._committed_marker_lines

    def tree(self, lines: Lines, *, is_growing: bool = False) -> StepTree:
        last_texts = list(lines.texts(max(0, len(lines) - STAMP_LINES))) if self._is_stamped else []
        finish = first_time(reversed(last_texts))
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
        return len(self._builder.table.markers) >= MAX_STEPS or self._marker_lines >= MAX_MARKER_LINES

    def _outermost_dialect(self) -> Dialect | None:
        markers = self._builder.table.markers[:1000]
        return self._dialects.named(min(markers, key=lambda marker: marker.rank).dialect) if markers else None

    def _open_first_step(self) -> None:
        marker = next((marker for marker in self._lead.markers if marker.opens_log), None) if self._lead else None
        if marker and not len(self._builder.table):
            said = marker.title, marker.title.lower(), "", None, math.nan, math.nan
            self._builder.apply(Sighting(marker, 0, 0, self._start, said))

    def _take_lines(self, first_line: int, marker_lines: Iterable[_MarkerLine]) -> None:
        if self._is_full:
            return
        for row, frames in marker_lines:
            self._marker_lines += 1
            for sightings in frames:
                self._take_frame(first_line, sightings)
            if self._is_full:
                self._builder.end_all(first_line + row, math.nan)
                return

    def _take_frame(self, first_line: int, sightings: list[Sighted]) -> None:
        """The first marker that applies is the only one, unless it says `also`."""
        for number, row, end_row, time, said in sightings:
            marker = self._markers[number]
            if not self._builder.admits(marker):
                continue
            seen = Sighting(marker, first_line + row, first_line + end_row, time, said)
            if self._builder.apply(seen) and not marker.also:
                return


def _start_time(sample: list[str]) -> float:
    """NaN in a log that is not stamped throughout, where a time at the start of a line is some tool's own."""
    enough = int(_STAMPED_SHARE * len(sample)) + 1
    times = list(islice(times_in(sample), enough))
    return times[0] if len(times) == enough else math.nan
