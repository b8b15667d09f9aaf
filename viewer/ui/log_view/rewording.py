"""Decide how a line reads on screen: its timestamp as the user wants it, and a step's title in place of its marker."""

from collections.abc import Sequence
from typing import NamedTuple

from viewer.steps import StepTree
from viewer.text.prefixes import body_start
from viewer.text.roles import Highlight, Role
from viewer.text.timestamps import find_stamp
from viewer.ui.log_view.line_reader import LineReader, SourceLine
from viewer.ui.log_view.search_spans import SearchSpans
from viewer.ui.log_view.shown_text import Edit, ShownText
from viewer.ui.log_view.stamp_labels import StampLabels, TimestampMode

EDITED_COLUMNS = 500  # no edit reaches further, so all lie in the first part of a long line
_TITLE_COLUMNS = 200

Span = tuple[int, int]


class Wording(NamedTuple):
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

    def word(self, line: int, steps: StepTree | None, titles: tuple[str, ...], mode: TimestampMode) -> Wording:
        source = self._reader.read(line)
        text = source.head[: EDITED_COLUMNS + 1]
        stamp = find_stamp(text)
        markers = _marker_edits(text, steps.syntax_spans(text), titles) if steps is not None else []
        if markers:  # what the user is looking for is never hidden
            matches = self._search.matches(text)
            markers = [edit for edit in markers if not any(a < edit.end and edit.start < b for a, b in matches)]
        accents = [Highlight(stamp.start, stamp.end, Role.DIMMED)] if stamp else []
        if titles and not any(edit.text for edit in markers):
            accents.append(Highlight(body_start(text), source.width, Role.TITLE))
        edits = _compatible([*self._labels.edits(self._reader.lines, line, stamp, mode), *markers])
        has_frames = any(_is_real_text(frame, steps) for frame in source.frames)
        return Wording(source, titles, edits, tuple(accents), has_frames)


def message_index(wording: Wording, shown: ShownText) -> int:
    """Where a line's own words start on screen: past its timestamp, or the label for one, and its indentation."""
    text = wording.source.head[:EDITED_COLUMNS]
    stamp = find_stamp(text)
    index = shown.index_of(max(body_start(text), stamp.end if stamp else 0))
    return len(shown.text) - len(shown.text[index:].lstrip())


def _marker_edits(text: str, syntax: Sequence[Span], titles: Sequence[str]) -> list[Edit]:
    """Hide marker syntax. If what is left does not name the step that begins here, its title is put in."""
    hidden = [Edit(start, end) for start, end in syntax]
    start = body_start(text)
    left = _without(text, syntax)[start:]
    if not titles or any(title.rstrip("…").casefold() in " ".join(left.casefold().split()) for title in titles):
        return hidden
    title = titles[0][:_TITLE_COLUMNS]
    if syntax and len(text) <= EDITED_COLUMNS:
        return [Edit(start, len(text), title, Role.TITLE)]
    return [Edit(start, start, f"{title}  ", Role.TITLE), *hidden]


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


def _without(text: str, spans: Sequence[Span]) -> str:
    for start, end in reversed(spans):
        text = text[:start] + text[end:]
    return text
