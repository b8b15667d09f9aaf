"""Decide how a line reads on screen: its timestamp as the user wants it, and a step's title in place of its marker."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from viewer.index import Lines
from viewer.steps import StepTree
from viewer.text.prefixes import body_start
from viewer.text.roles import Highlight, TextRole
from viewer.text.timestamps import Stamp, find_stamp
from viewer.text.units import format_duration
from viewer.ui.log_view.line_reader import LineReader, SourceLine
from viewer.ui.log_view.search_spans import SearchSpans
from viewer.ui.log_view.shown_text import Edit, ShownText

LONG_GAP_SECONDS = 5
VERY_LONG_GAP_SECONDS = 60
_REACH_LINES = 50  # how far to look for a line that has a time
_LABEL_COLUMNS = 9
_DAY = 86400
EDITED_COLUMNS = 500  # no edit reaches further, so all lie in the first part of a long line
_TITLE_COLUMNS = 200
Columns = tuple[int, int]


class TimestampMode(StrEnum):
    WRITTEN = "written"
    HIDDEN = "hidden"
    ELAPSED = "elapsed"
    GAP = "gap"


class StampLabels:
    """For one log, from its start."""

    def __init__(self) -> None:
        self._first: Stamp | None = None

    def edits(self, lines: Lines, line: int, stamp: Stamp | None, mode: TimestampMode) -> list[Edit]:
        if mode is TimestampMode.WRITTEN:
            return []
        hidden = [Edit(stamp.start, stamp.end)] if stamp else []
        if mode is TimestampMode.HIDDEN:
            return hidden
        self._first = self._first or _first_stamp(lines, range(min(len(lines), _REACH_LINES))) or stamp
        if self._first is None:
            return []
        label, role = "", TextRole.DIMMED
        if stamp and mode is TimestampMode.ELAPSED:
            label = _clock(_between(self._first, stamp))
        elif stamp:
            before = _first_stamp(lines, range(line - 1, max(line - _REACH_LINES, 0) - 1, -1))
            label, role = _gap(_between(before or stamp, stamp))
        return [Edit(0, 0, f"{label:>{_LABEL_COLUMNS}}  ", role), *hidden]


def _first_stamp(lines: Lines, numbers: range) -> Stamp | None:
    return next(filter(None, (find_stamp(lines.text(line)) for line in numbers)), None)


def _between(earlier: Stamp, later: Stamp) -> float:
    seconds = later.seconds - earlier.seconds
    if earlier.is_dated != later.is_dated or (not later.is_dated and seconds < -_DAY / 2):
        return seconds % _DAY  # a clock without a date starts again at midnight
    return seconds


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(abs(seconds) * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    sign = "-" if seconds <= -0.001 else ""
    clock = f"{minutes:02}:{milliseconds / 1000:06.3f}"
    if not hours:
        return sign + clock.removeprefix("0")
    return f"{sign}{hours}:{clock[:7] if hours < 10 else clock[:5]}"  # less exact, to keep its width


def _gap(seconds: float) -> tuple[str, TextRole]:
    if seconds >= VERY_LONG_GAP_SECONDS:
        return f"+{format_duration(seconds)}", TextRole.ERROR
    return f"{seconds:+.3f}s", TextRole.WARNING if seconds >= LONG_GAP_SECONDS else TextRole.DIMMED


class DisplayLine(NamedTuple):
    source: SourceLine
    titles: tuple[str, ...]
    edits: tuple[Edit, ...]
    accents: tuple[Highlight, ...]  # the timestamp and the title, which no other colour covers
    has_frames: bool  # CR drew over real text, and not just over a marker

    @property
    def shrinkage(self) -> int:
        return sum(edit.shrinkage for edit in self.edits)

    @property
    def edited_columns(self) -> int:
        return self.edits[-1].end if self.edits else 0


class Reworder:
    """For one log, from its start."""

    def __init__(self, reader: LineReader, search: SearchSpans) -> None:
        self._reader = reader
        self._search = search
        self._labels = StampLabels()

    def word(self, line: int, steps: StepTree | None, titles: tuple[str, ...], mode: TimestampMode) -> DisplayLine:
        source = self._reader.read(line)
        text = source.head[: EDITED_COLUMNS + 1]
        stamp = find_stamp(text)
        markers = _marker_edits(text, steps.syntax_spans(text), titles) if steps is not None else []
        if markers:  # what the user is looking for is never hidden
            matches = self._search.matches(text)
            markers = [edit for edit in markers if not any(a < edit.end and edit.start < b for a, b in matches)]
        accents = [Highlight(stamp.start, stamp.end, TextRole.DIMMED)] if stamp else []
        if titles and not any(edit.text for edit in markers):
            accents.append(Highlight(body_start(text), source.width, TextRole.TITLE))
        edits = _compatible([*self._labels.edits(self._reader.lines, line, stamp, mode), *markers])
        has_frames = any(_is_real_text(frame, steps) for frame in source.frames)
        return DisplayLine(source, titles, edits, tuple(accents), has_frames)


def message_index(display_line: DisplayLine, shown: ShownText) -> int:
    """Where a line's own words start on screen: past its timestamp, or the label for one, and its indentation."""
    text = display_line.source.head[:EDITED_COLUMNS]
    stamp = find_stamp(text)
    index = shown.index_of(max(body_start(text), stamp.end if stamp else 0))
    return len(shown.text) - len(shown.text[index:].lstrip())


def _marker_edits(text: str, syntax: Sequence[Columns], titles: Sequence[str]) -> list[Edit]:
    """Hide marker syntax. If what is left does not name the step that begins here, its title is put in."""
    hidden = [Edit(start, end) for start, end in syntax]
    start = body_start(text)
    left = _without(text, syntax)[start:]
    if not titles or any(title.rstrip("…").casefold() in " ".join(left.casefold().split()) for title in titles):
        return hidden
    title = titles[0][:_TITLE_COLUMNS]
    if syntax and len(text) <= EDITED_COLUMNS:
        return [Edit(start, len(text), title, TextRole.TITLE)]
    return [Edit(start, start, f"{title}  ", TextRole.TITLE), *hidden]


def _is_real_text(frame: str, steps: StepTree | None) -> bool:
    syntax = [] if steps is None else steps.syntax_spans(frame)
    return bool(_without(frame, syntax)[body_start(frame) :].strip())


def _compatible(edits: Sequence[Edit]) -> tuple[Edit, ...]:
    """In order, without those that overlap an earlier one or reach too far."""
    kept: list[Edit] = []
    for edit in sorted(edits, key=lambda edit: (edit.start, edit.end)):
        if edit.end <= EDITED_COLUMNS and (not kept or kept[-1].end <= edit.start):
            kept.append(edit)
    return tuple(kept)


def _without(text: str, spans: Sequence[Columns]) -> str:
    for start, end in reversed(spans):
        text = text[:start] + text[end:]
    return text
