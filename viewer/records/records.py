"""The records of a document, by block or one at a time."""

from abc import ABC, abstractmethod
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, chain, groupby, repeat, tee
from typing import Any, Protocol, TypeVar

import numpy as np
from numpy.typing import NDArray

from viewer.formats.layouts import Level
from viewer.formats.record_format import RecordFormat
from viewer.formats.time_format import Time
from viewer.index import Limits, Lines
from viewer.index.block import REACH_LINES
from viewer.index.pool import read_blocks
from viewer.records.block import RecordBlock, Surroundings
from viewer.records.in_pool import RecordReader
from viewer.records.matching import Levels
from viewer.records.record import Record
from viewer.source import Source
from viewer.text.visible import decode

_Result = TypeVar("_Result")
_CACHED_BLOCKS = 3
_FEW_BLOCKS = 8  # are not worth the pool
_GIANT_BYTES = Limits().giant_bytes
_TAIL_BYTES = 8 << 10  # of a block, in which its last time and level nearly always are


class Records(ABC):
    """The records of some lines. It never changes, and any thread may use it."""

    def __init__(self, lines: Lines) -> None:
        self.lines = lines

    @property
    @abstractmethod
    def formats(self) -> tuple[RecordFormat, ...]:
        """One for each log."""

    @abstractmethod
    def format_at(self, line: int) -> RecordFormat: ...

    @abstractmethod
    def block(self, number: int) -> RecordBlock:
        """Of `lines.span(number)`. A giant line stands in as its start."""

    def starts_block(self, number: int) -> bool:
        """Whether a block's first line starts a record."""
        return not number or bool(self.block(number).starts[0])

    def map(
        self, work: Callable[[RecordBlock], _Result], numbers: range | None = None, use_pool: bool = False
    ) -> Iterator[_Result]:
        """What `work` makes of each block, in order. With `use_pool` it must pickle, and so must its results."""
        return (work(self.block(number)) for number in (range(self.lines.block_count) if numbers is None else numbers))

    @property
    def format(self) -> RecordFormat:
        return self.formats[0]

    @property
    def field_names(self) -> tuple[str, ...]:
        """Those seen at the start of each log."""
        return tuple(dict.fromkeys(chain.from_iterable(format.field_names for format in self.formats)))

    @property
    def known_names(self) -> tuple[str, ...]:
        """`field_names`, and all else that a condition can be sure to ask for."""
        own = (key for format in self.formats for key in format.own_keys)
        return tuple(dict.fromkeys(("level", "message", *self.field_names, "time", *own)))

    @property
    def is_structured(self) -> bool:
        return any(format.is_structured for format in self.formats)

    @property
    def is_server_log(self) -> bool:
        return any(format.is_server_log for format in self.formats)

    @property
    def has_times(self) -> bool:
        return any(format.has_times for format in self.formats)

    def __iter__(self) -> Iterator[Record]:
        for number in range(self.lines.block_count):
            yield from self.block(number).records(self.lines.span(number).first_line)

    def at(self, line: int) -> Record:
        """The record that holds a line."""
        for number in range(self.lines.block_of(line), -1, -1):
            block, first_line = self.block(number), self.lines.span(number).first_line
            if len(rows := np.flatnonzero(block.starts[: line - first_line + 1])):
                return next(block.records(first_line, rows[-1:]))
        return self.of_line(line)

    def of_line(self, line: int) -> Record:
        """What one line says on its own. It reads no block, so it is quick enough for painting."""
        format = self.format_at(line)
        reading = format.read(self.lines.text(line))
        time = format.time.read(reading.time) if reading.time else None
        return Record.of(line, reading, self.time_at(line) if time and time.repeat else time)

    def time_at(self, line: int) -> Time | None:
        """That of the line, or of the last before it that has one."""
        number = self.lines.block_of(line)
        block = self.block(number)
        return block.time_at(min(line - self.lines.span(number).first_line, len(block) - 1))

    def time_near_start(self, number: int) -> int:
        """About the time at which a block starts, in UTC, whatever one wild stamp says. It seldom reads the block."""
        span = self.lines.span(number)
        start = self.lines.visible_block(span._replace(size=min(span.size, _TAIL_BYTES)))
        block = RecordBlock(start, self.format_at(span.first_line))
        if len(stamps := block.stamps.utc[block.has_time][:5]) and not block.stamps.repeats.any():
            return int(np.sort(stamps)[len(stamps) // 2])
        return int(self.block(number).times[0])

    def first_time(self) -> Time | None:
        for block in map(self.block, range(self.lines.block_count)):
            if block.has_time.any():
                return block.time_at(int(block.has_time.argmax()))
        return None

    def last_time(self) -> Time | None:
        return self.time_at(len(self.lines) - 1) if len(self.lines) else None


class Severities(Protocol):
    """A log's problems, which give their levels to the records of a log that states none."""

    def ranges(self, start: int, stop: int) -> NDArray[np.int64]:
        """For each that touches these lines: the line that states it, its first and last line, and its severity."""


class LogRecords(Records):
    """The records of one log. `earlier` is those of the same log before it grew, whose work is then kept.

    `pooled` is the source of the lines, where other processes may help to read it.
    """

    def __init__(
        self,
        lines: Lines,
        format: RecordFormat,
        earlier: "LogRecords | None" = None,
        problems: Severities | None = None,
        pooled: Source | None = None,
    ) -> None:
        super().__init__(lines)
        self._format = format
        self._pooled = pooled
        self.problems = None if format.is_server_log else problems
        is_same = earlier and earlier.lines.generation == lines.generation and earlier.format == format
        # By what is carried and the offset at which it is: the time or level in force there.
        self._carried: dict[tuple[str, int], Any] = earlier._carried if earlier and is_same else {}

    @property
    def formats(self) -> tuple[RecordFormat, ...]:
        return (self._format,)

    def format_at(self, line: int) -> RecordFormat:
        return self._format

    def block(self, number: int) -> RecordBlock:
        return _recent_block(self, number)

    def with_format(self, format: RecordFormat) -> "LogRecords":
        return LogRecords(self.lines, format, problems=self.problems, pooled=self._pooled)

    def starts_block(self, number: int) -> bool:
        span = self.lines.span(number)
        first, has_end, _ = self.lines.visible_block(span._replace(size=min(span.size, _TAIL_BYTES))).partition(b"\n")
        is_whole = has_end and len(first) < _TAIL_BYTES // 2
        return not number or self._format.starts_record(decode(first) if is_whole else self.lines.text(span.first_line))

    def map(
        self, work: Callable[[RecordBlock], _Result], numbers: range | None = None, use_pool: bool = False
    ) -> Iterator[_Result]:
        lines = self.lines
        numbers = range(lines.block_count) if numbers is None else numbers
        settled = range(numbers.start, min(numbers.stop, lines.settled_blocks))
        if not (use_pool and self._pooled and len(settled) > _FEW_BLOCKS):
            yield from super().map(work, numbers)
            return
        reader = RecordReader(work, self._format, self._is_clean, self.problems is not None)
        for is_giant, run in groupby(settled, lambda each: lines.span(each).fragments is not None):
            own, sent = tee(run)
            extents = (range(span.offset, span.end) for span in map(lines.span, sent))
            results = repeat(None) if is_giant else read_blocks(self._pooled, reader, extents, _GIANT_BYTES, True)
            for number, found in zip(own, results, strict=False):
                self._pooled.check()
                yield found[0] if found else work(self.block(number))
        yield from super().map(work, range(settled.stop, numbers.stop))

    @cached_property
    def _is_clean(self) -> bool:
        return all(self.lines.span(number).is_clean for number in range(self.lines.settled_blocks))

    def severities(self, start: int, stop: int) -> Levels | None:
        """For each of these lines, that of the problem that it is part of. None in a log that states its levels."""
        if self.problems is None:
            return None
        levels = np.full(stop - start, Level.NONE, np.int8)
        for _, first, last, severity in self.problems.ranges(start, stop)[:, :4].tolist():
            levels[max(0, first - start) : last + 1 - start] = severity
        return levels

    def carried_into(self, number: int, aspect: str) -> Any:
        """The `time` or the `level` that is in force where a block starts."""
        told_by, lines, known = _TOLD_BY[aspect], self.lines, self._carried
        first = number
        while first and (key := (aspect, lines.span(first).offset)) not in known:
            text = lines.visible_block(lines.span(first - 1))
            found = (told_by(RecordBlock(each, self._format)) for each in (tail_of(text), text))
            if (told := next((each for each in found if each is not None), None)) is not None:
                known[key] = told
                break
            first -= 1
        for each in range(first, number):
            block = self.block(each)
            last = block.time_at(-1) if aspect == "time" else Level(block.levels[-1])
            known[aspect, lines.span(each + 1).offset] = last
        return known[aspect, lines.span(number).offset] if number else None


@lru_cache(_CACHED_BLOCKS)  # for all logs together: a run may have a thousand
def _recent_block(records: LogRecords, number: int) -> RecordBlock:
    return RecordBlock(records.lines.visible_block(records.lines.span(number)), records.format, _InLog(records, number))


class _InLog(Surroundings):
    def __init__(self, records: LogRecords, number: int) -> None:
        self._records, self._number = records, number
        self.is_first = not number

    def time_before(self) -> Time | None:
        time: Time | None = self._records.carried_into(self._number, "time")
        return time

    def level_before(self) -> Level:
        records = self._records
        if records.problems is not None:
            line = records.lines.span(self._number).first_line
            return Level(records.problems.ranges(line - 1, line)[:, 3].max(initial=Level.NONE))
        return records.carried_into(self._number, "level") or Level.NONE

    def severities(self) -> Levels | None:
        span = self._records.lines.span(self._number)
        return self._records.severities(span.first_line, span.stop_line)

    def continuation_after(self) -> list[str]:
        lines = self._records.lines
        start = lines.span(self._number).stop_line
        return self._records.format.continuation(map(lines.text, range(start, min(len(lines), start + REACH_LINES))))


class JoinedRecords(Records):
    """The records of several logs whose lines and blocks stand end to end in `lines`."""

    def __init__(self, lines: Lines, parts: Sequence[Records]) -> None:
        super().__init__(lines)
        self.parts = tuple(parts)
        self._first_lines = [0, *accumulate(len(part.lines) for part in parts)]
        self._first_blocks = [0, *accumulate(part.lines.block_count for part in parts)]

    @property
    def formats(self) -> tuple[RecordFormat, ...]:
        return tuple(format for part in self.parts for format in part.formats) or (RecordFormat(),)

    def format_at(self, line: int) -> RecordFormat:
        place = bisect_right(self._first_lines, line) - 1
        return self.parts[place].format_at(line - self._first_lines[place])

    def block(self, number: int) -> RecordBlock:
        place = bisect_right(self._first_blocks, number) - 1
        return self.parts[place].block(number - self._first_blocks[place])

    def starts_block(self, number: int) -> bool:
        place = bisect_right(self._first_blocks, number) - 1
        return self.parts[place].starts_block(number - self._first_blocks[place])

    def map(
        self, work: Callable[[RecordBlock], _Result], numbers: range | None = None, use_pool: bool = False
    ) -> Iterator[_Result]:
        numbers = range(self.lines.block_count) if numbers is None else numbers
        for part, first in zip(self.parts, self._first_blocks, strict=False):
            own = range(max(0, numbers.start - first), min(part.lines.block_count, numbers.stop - first))
            yield from part.map(work, own, use_pool)

    def last_time(self) -> Time | None:
        return max(filter(None, (part.last_time() for part in self.parts)), default=None)


def tail_of(text: bytes) -> bytes:
    return text[text.rfind(b"\n", 0, max(0, len(text) - _TAIL_BYTES)) + 1 :]


def _last_time(block: RecordBlock) -> Time | None:
    """None where only earlier lines can tell."""
    rows = np.flatnonzero(block.has_time)
    return block.time_at(rows[-1]) if len(rows) and not block.stamps.repeats[rows[-1]] else None


def _last_level(block: RecordBlock) -> Level | None:
    return Level(block.levels[-1]) if block.starts.any() else None


_TOLD_BY: dict[str, Callable[[RecordBlock], Any]] = {"time": _last_time, "level": _last_level}
