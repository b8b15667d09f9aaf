"""Work on the records of blocks in other processes, which see only a little of the log around each."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any, NamedTuple

from viewer.formats.layouts import Level, Reading
from viewer.formats.record_format import RecordFormat
from viewer.formats.time_format import Time
from viewer.index import Block, Candidate
from viewer.index.block import SLICE_BYTES
from viewer.records.block import RecordBlock, Surroundings
from viewer.records.matching import Levels
from viewer.text.visible import visible_lines

_NEAR_LINES = 400


class RecordReader(NamedTuple):
    """The `BlockReader` of some work. It gives None for a block that cannot be read without the whole log."""

    work: Callable[[RecordBlock], Any]
    format: RecordFormat
    is_clean: bool  # every block is its own visible text
    has_severities: bool

    def read(self, block: Block) -> tuple[Any] | None:
        text = block.raw if self.is_clean or block.is_clean else visible_lines(block.raw)
        try:
            return (self.work(RecordBlock(text, self.format, _Neighbours(self, block))),)
        except _OutOfSightError:
            return None


class _OutOfSightError(Exception):
    """The nearest lines do not tell."""


class _Neighbours(Surroundings):
    def __init__(self, reader: RecordReader, block: Block) -> None:
        self._reader, self._block = reader, block
        self.is_first = not block.extent.start

    def time_before(self) -> Time | None:
        format = self._reader.format
        for reading in self._readings_before() if format.has_times else ():
            if reading.time and (time := format.time.read(reading.time)):
                if time.repeat:
                    break
                return time
        raise _OutOfSightError

    def level_before(self) -> Level:
        return next(each.level for each in self._readings_before() if self._reader.format.is_start(each))

    def continuation_after(self) -> list[str]:
        end = len(self._block.plain) - 1
        return self._reader.format.continuation(_whole(self._block.texts_after(Candidate(0, end, end, ()))))

    def severities(self) -> Levels | None:
        if self._reader.has_severities:
            raise _OutOfSightError
        return None

    def _readings_before(self) -> Iterator[Reading]:
        return map(self._reader.format.read_header, _whole(self._block.texts_before(Candidate(0, 0, 0, ()))))


def _whole(texts: Iterator[str]) -> Iterator[str]:
    """It raises in place of a line that may have been cut, and of the end."""
    for text in islice(texts, _NEAR_LINES):
        if len(text.encode()) >= SLICE_BYTES:
            break
        yield text
    raise _OutOfSightError
