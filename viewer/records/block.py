"""The records of one block, as arrays with an entry for each line. Each is worked out when it is first asked for."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.formats.layouts import Level, Syntax
from viewer.formats.record_format import CONTINUATION, PADDING, RecordFormat
from viewer.formats.time_format import Time
from viewer.index.newlines import Positions
from viewer.records.matching import Levels, Matching, Values, match_layout, pair_column
from viewer.records.record import Record, join_message
from viewer.records.texts import Mask, Texts
from viewer.records.times import NO_TIME, Times, in_order, read_times
from viewer.text.patterns import compiled

WRITTEN_LEVEL = "\0level"  # the column of levels as the log spells them, in lower case
_LABELS = {level.value: level.label for level in Level}


class Surroundings:
    """What a block needs to know of the rest of its log. This one knows nothing."""

    is_first = False  # so its first line starts a record, whatever it looks like

    def time_before(self) -> Time | None:
        return None

    def level_before(self) -> Level:
        return Level.NONE

    def continuation_after(self) -> list[str]:
        """The lines past the block's end that belong to its last record."""
        return []

    def severities(self) -> Levels | None:
        """For each line of a log without levels, that of the problem that it is part of."""
        return None


class _Layer(NamedTuple):
    """One layout, and the rows on which it was tried."""

    rows: Positions
    matching: Matching

    @property
    def matched_rows(self) -> Positions:
        return self.rows[self.matching.matched]


class RecordBlock:
    """It agrees with `RecordFormat.read` on every line. `text` is visible UTF-8, with an LF after each line."""

    def __init__(self, text: bytes, format: RecordFormat, surroundings: Surroundings | None = None) -> None:
        self.text = text
        self.format = format
        self._surroundings = surroundings or Surroundings()
        self._wanted: list[str] = []

    def __len__(self) -> int:
        return len(self.lines)

    def prepare(self, *names: str) -> None:
        """Say which fields will be asked for, so that JSON is decoded once for all of them."""
        self._wanted += names

    @cached_property
    def lines(self) -> Texts:
        return Texts.of_lines(self.text)

    @cached_property
    def has_header(self) -> Mask:
        """Which lines are of one of the log's layouts, wrappers aside."""
        has_header = np.zeros(len(self), np.bool_)
        for layer in self._layers:
            if not layer.matching.layout.is_wrapper:
                has_header[layer.rows if len(layer.rows) < len(self) else slice(None)] |= layer.matching.matched
        return has_header

    @cached_property
    def starts(self) -> Mask:
        """Which lines start a record."""
        starts = self.has_header.copy()
        if not self.format.needs_header and not starts.all():
            rows = np.flatnonzero(~starts & (self._unwrapped.first_bytes() > ord(" ")))
            starts[rows] = ~_look_continued(self._unwrapped[rows])
        starts[:1] |= self._surroundings.is_first
        return starts

    @cached_property
    def stamps(self) -> Times:
        """The time that each line states. In the hour that comes twice, that is its first pass."""
        stamps = None
        for rows, matching in self._layers:
            if stamps and not (stamps.utc[rows] == NO_TIME).any():
                break
            written = matching.stamps() if matching.matched.any() else None
            if written is None:
                continue
            is_new = matching.matched if stamps is None else matching.matched & (stamps.utc[rows] == NO_TIME)
            if len(rows) == len(self) and is_new.all():
                stamps = read_times(written, self.format.time)
                continue
            stamps, rows = stamps or Times.none(len(self)), rows[is_new]
            stamps.utc[rows], stamps.offsets[rows], stamps.repeats[rows] = read_times(written[is_new], self.format.time)
        return stamps or Times.none(len(self))

    @cached_property
    def has_time(self) -> Mask:
        return self.stamps.utc > NO_TIME

    @property
    def times(self) -> Positions:
        """In UTC. A line without a stamp has the time of the last that had one."""
        return self._times_in_force[0]

    @property
    def offsets(self) -> NDArray[np.int32]:
        """The seconds by which the log's clock is ahead of `times`."""
        return self._times_in_force[1]

    def time_at(self, row: int) -> Time | None:
        return None if self.times[row] == NO_TIME else Time(int(self.times[row]), int(self.offsets[row]))

    @cached_property
    def stated_levels(self) -> Levels:
        """The level that each line states."""
        levels = np.full(len(self), Level.NONE, np.int8)
        for rows, matching in self._layers:
            if matching.matched.any() and (found := matching.levels()) is not None:
                is_stated = matching.matched & (found != Level.NONE)
                if len(rows) == len(self):
                    np.copyto(levels, found, where=is_stated)
                else:
                    levels[rows[is_stated]] = found[is_stated]
        return levels

    @cached_property
    def levels(self) -> Levels:
        """The level of each line's record."""
        levels = self.stated_levels
        if (severities := self._surroundings.severities()) is not None and self.starts.any():
            firsts = np.flatnonzero(self.starts)
            levels = levels.copy()
            levels[firsts] = np.maximum.reduceat(np.maximum(levels, severities), firsts)
        return self.spread(levels, self._surroundings.level_before)

    def spread(self, values: NDArray[Any], before: Callable[[], Any]) -> NDArray[Any]:
        """Give every line the value of its record's first. `before` gives that of a record of an earlier block."""
        return _fill_forward(values, self.starts, before)

    @cached_property
    def messages(self) -> Texts:
        """Of a line that continues a record, all but its wrappers."""
        messages = self._unwrapped
        for layer in self._layers:
            matching = layer.matching
            if not matching.layout.is_wrapper and matching.matched.any():
                messages = messages.replaced(layer.matched_rows, matching.messages()[matching.matched])
        return messages

    def columns(self, names: Sequence[str]) -> list[Values]:
        """For each name, the value of the record that starts on each line. None where there is none."""
        self.prepare(*names)
        for layer in self._layers:
            layer.matching.prepare(names)
        return [_only_where(self.starts, self._column(name)) for name in names]

    def records(self, first_line: int, rows: Positions | None = None) -> Iterator[Record]:
        """Those that start on these rows, or on any. `first_line` is the number of the block's first."""
        firsts = np.flatnonzero(self.starts)
        places = np.arange(len(firsts)) if rows is None else firsts.searchsorted(rows)
        rows, stops = firsts[places], np.append(firsts[1:], len(self))[places]
        for row, stop, text in zip(rows.tolist(), stops.tolist(), self.lines[rows].strings(), strict=True):
            time = self.time_at(row) if self.has_time[row] else None
            reading = self.format.read(text)._replace(level=Level(self.levels[row]))
            yield Record.of(first_line + row, reading, time, self._continuation(row, stop))

    @cached_property
    def _layers(self) -> list[_Layer]:
        layers: list[_Layer] = []
        rows, texts = np.arange(len(self)), _unpadded(self.lines)
        self._unwrapped_lines = texts
        for layout in self.format.layouts:
            if not len(rows):
                break
            matching = match_layout(layout, texts if len(rows) == len(self) else texts[rows])
            matching.prepare(["message", *self._wanted] if layout.is_wrapper else self._wanted)
            layers.append(_Layer(rows, matching))
            if not layout.is_wrapper:
                rows = rows[~matching.matched]
            elif matching.matched.any():
                texts = texts.replaced(layers[-1].matched_rows, matching.messages()[matching.matched])
        self._unwrapped_lines = texts
        return layers

    @property
    def _unwrapped(self) -> Texts:
        return self._unwrapped_lines if self._layers else self.lines

    @cached_property
    def _times_in_force(self) -> tuple[Positions, NDArray[np.int32]]:
        def before() -> Time:
            return self._surroundings.time_before() or Time(NO_TIME, 0)

        stamps = in_order(self.stamps, before().utc) if self.stamps.repeats.any() else self.stamps
        return (
            _fill_forward(stamps.utc, self.has_time, lambda: before().utc),
            _fill_forward(stamps.offsets, self.has_time, lambda: before().offset),
        )

    def _continuation(self, row: int, stop: int) -> list[str]:
        within = self._unwrapped[row + 1 : stop].strings() if stop > row + 1 else []
        return within + self._surroundings.continuation_after() if stop == len(self) else within

    def _column(self, name: str) -> Values:
        if name == "level":
            return list(map(_LABELS.__getitem__, self.levels.tolist()))
        if name == "message":
            return self._whole_messages()
        if name == WRITTEN_LEVEL:
            written: Values | None = None
            for rows, matching in reversed(self._layers):
                if matching.matched.any():
                    written = self._overlaid(written, rows, matching.written_levels(), matching.matched)
            return [value.lower() if type(value) is str else value for value in written or [None] * len(self)]
        if name == "time" and name not in self.format.field_names:
            times = (self.time_at(row) if has else None for row, has in enumerate(self.has_time.tolist()))
            return [time and time.isoformat() for time in times]
        values: Values | None = None
        for layer in reversed(self._layers):
            if layer.matching.matched.any() and (found := layer.matching.columns([name])[0]) is not None:
                values = self._overlaid(values, layer.rows, found, layer.matching.matched)
        rows = np.flatnonzero(~self._is_structured)
        plain = self.text if len(rows) == len(self) else self.lines[rows].joined()
        if f"{name}=".encode(errors="replace") in plain:
            values = self._overlaid(values, rows, pair_column(self.messages[rows].strings(), name))
        return values or [None] * len(self)

    def _whole_messages(self) -> Values:
        values: Values | None = None
        for rows, matching in self._layers:
            if matching.layout.is_structured and matching.matched.any():
                values = self._overlaid(values, rows, matching.message_values(), matching.matched)
        rows = np.flatnonzero(~self._is_structured)
        values = self._overlaid(values, rows, self.messages[rows].strings())
        firsts = np.flatnonzero(self.starts)
        stops = np.append(firsts[1:], len(self))[: len(firsts)]
        may_go_on = (stops > firsts + 1) | (stops == len(self))
        for row, stop in zip(firsts[may_go_on].tolist(), stops[may_go_on].tolist(), strict=True):
            values[row] = join_message(values[row], self._continuation(row, stop))
        return values

    @cached_property
    def _is_structured(self) -> Mask:
        is_structured = np.zeros(len(self), np.bool_)
        for layer in self._layers:
            if layer.matching.layout.syntax in (Syntax.JSON, Syntax.LOGFMT) and not layer.matching.layout.is_wrapper:
                is_structured[layer.matched_rows] = True
        return is_structured

    def _overlaid(self, values: Values | None, rows: Positions, found: Values, counts: Mask | None = None) -> Values:
        """`values`, with what was found on some rows wherever it has none."""
        if values is None and len(rows) == len(self):
            return found if counts is None else _only_where(counts, found)
        values = list(values) if values else [None] * len(self)
        for place in range(len(rows)) if counts is None else np.flatnonzero(counts).tolist():
            if found[place] is not None and values[row := rows.item(place)] is None:
                values[row] = found[place]
        return values


class MixedBlock(RecordBlock):
    """Lines of several blocks, as in a merge. Line n is the next of the rows of part `owners[n]`."""

    def __init__(self, parts: Sequence[tuple[RecordBlock, Positions]], owners: Positions) -> None:
        self._parts = parts
        self._owners = owners
        self._order = np.argsort(np.argsort(owners, kind="stable"))  # for each line, its place with parts end to end
        self.format = parts[0][0].format

    def __len__(self) -> int:
        return len(self._owners)

    def prepare(self, *names: str) -> None:
        for block, _ in self._parts:
            block.prepare(*names)

    @cached_property
    def text(self) -> bytes:  # type: ignore[override]
        return self.lines.joined()

    @cached_property
    def lines(self) -> Texts:
        return self._mixed_texts("lines")

    @cached_property
    def messages(self) -> Texts:
        return self._mixed_texts("messages")

    @cached_property
    def starts(self) -> Mask:
        return self._mixed("starts")

    @cached_property
    def has_time(self) -> Mask:
        return self._mixed("has_time")

    @cached_property
    def levels(self) -> Levels:
        return self._mixed("levels")

    @cached_property
    def _times_in_force(self) -> tuple[Positions, NDArray[np.int32]]:
        return self._mixed("times"), self._mixed("offsets")

    def columns(self, names: Sequence[str]) -> list[Values]:
        joined: list[Values] = [[] for _ in names]
        for block, rows in self._parts:
            for values, found in zip(joined, block.columns(names), strict=True):
                values += map(found.__getitem__, rows.tolist())
        return [list(map(values.__getitem__, self._order.tolist())) for values in joined]

    def records(self, first_line: int, rows: Positions | None = None) -> Iterator[Record]:
        rows = np.flatnonzero(self.starts) if rows is None else rows
        own_rows, owners = np.concatenate([own for _, own in self._parts])[self._order[rows]], self._owners[rows]
        each = [block.records(0, own_rows[owners == number]) for number, (block, _) in enumerate(self._parts)]
        for row, owner in zip(rows.tolist(), owners.tolist(), strict=True):
            yield next(each[owner])._replace(line=first_line + row)

    def _mixed(self, name: str) -> NDArray[Any]:
        mixed: NDArray[Any] = np.concatenate([getattr(block, name)[rows] for block, rows in self._parts])[self._order]
        return mixed

    def _mixed_texts(self, name: str) -> Texts:
        return Texts.of_lines(b"".join(getattr(block, name)[rows].joined() for block, rows in self._parts))[self._order]


def _only_where(is_kept: Mask, values: Values) -> Values:
    if len(others := np.flatnonzero(~is_kept)):
        values = list(values)
        for row in others.tolist():
            values[row] = None
    return values


def _look_continued(texts: Texts) -> Mask:
    matches = map(compiled(CONTINUATION).match, texts.cut(200).strings())
    return np.fromiter(map(bool, matches), np.bool_, len(texts))


def _fill_forward(values: NDArray[Any], is_own: Mask, before: Callable[[], Any]) -> NDArray[Any]:
    """Each value that is not a line's own gives way to the last that is."""
    gaps = np.flatnonzero(~is_own)
    if not len(gaps):
        return values
    follows_own = np.append(True, np.diff(gaps) > 1)
    sources = np.maximum.accumulate(np.where(follows_own, gaps - 1, -1))
    filled = values.copy()
    filled[gaps] = values[sources]
    if not is_own[0]:
        filled[gaps[sources < 0]] = before()
    return filled


def _unpadded(lines: Texts) -> Texts:
    rows = np.flatnonzero((lines.first_bytes() == ord(PADDING)) & (lines.ends > lines.starts))
    if not len(rows):
        return lines
    return lines.replaced(rows, Texts.of_strings([text.lstrip(PADDING) for text in lines[rows].strings()]))
