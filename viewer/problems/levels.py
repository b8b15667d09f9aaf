"""Server logs: tell records from other lines, and read each record's level, as fast as opening a log demands.

Most logs keep the level in a few columns, where NumPy reads it. Other lines are read as records are, or where the
layout has triggers, only those on which one fires.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from viewer.formats.layouts import LEVEL_WORDS, Level, Syntax
from viewer.formats.profile import Profile
from viewer.formats.record_format import RecordFormat
from viewer.index import Block, Candidate
from viewer.text.patterns import compiled
from viewer.text.visible import decode, visible_lines, visible_text

# A line's level is a `Severity`, or one of these.
HARMLESS = 0
UNREAD = -1

_MOST_COLUMNS = 4
_LAST_COLUMN = 600
_HALF = 4  # a level is told by this many of its bytes, and as many before it
_FEW_LINES = 40  # are read one by one sooner than as a block
_USUAL_LEVELS = ("trace", "debug", "info", "warn", "warning", "error", "fatal", "critical")


class _Column(NamedTuple):
    """A place where many records have their level, and what the 8 bytes around it look like."""

    offset: int
    mask: int
    levels: dict[int, int]


class LevelReader:
    """Reads the levels of one server log's records."""

    def __init__(self, format: RecordFormat, sample: Sequence[str]) -> None:
        self._format = format
        own = [layout for layout in format.layouts if layout.title and not layout.is_wrapper]
        has_triggers = all(layout.triggers for layout in own)
        self.triggers = [trigger for layout in own for trigger in layout.triggers] if has_triggers else []
        self._is_json = any(layout.syntax is Syntax.JSON for layout in format.layouts)
        self._starts_record = np.zeros(256, np.bool_)  # by a line's first byte
        self._columns = self._find_columns(sample)

    @classmethod
    def of(cls, profile: Profile) -> Self | None:
        """None for any but a server log."""
        return cls(profile.records, profile.sample) if profile.records and profile.records.is_server_log else None

    def level(self, text: str) -> int | None:
        """None where the line is no record. It agrees with `levels`, wherever that has an answer."""
        start = text[: _LAST_COLUMN + _HALF].encode()
        for column in self._columns if start and self._starts_record[start[0]] else ():
            window = start[column.offset : column.offset + 2 * _HALF]
            if len(window) == 2 * _HALF and (seen := int.from_bytes(window, "little") & column.mask) in column.levels:
                return column.levels[seen]
        reading = self._format.read_header(text)
        if reading.has_header:
            return max(HARMLESS, reading.level.value)
        return HARMLESS if self._is_json and '{"' in reading.message[:100] else None  # JSON that has been cut

    def level_at(self, block: Block, candidate: Candidate) -> int | None:
        """Of a whole line, as JSON cannot be read by its start."""
        line = block.plain[candidate.start : candidate.end]
        return self.level(decode(line) if block.is_clean else visible_text(line))

    def levels(self, block: Block) -> NDArray[np.int8]:
        """The level of each line. `UNREAD` for one that is no record, or that is left to the triggers."""
        levels = self._levels_in_columns(block)
        rows = np.flatnonzero(levels == UNREAD)
        if self.triggers or not len(rows):
            return levels
        starts, ends = block.bounds[rows], block.bounds[rows + 1] - 1
        if len(rows) <= _FEW_LINES:
            found = (
                self.level_at(block, Candidate(0, *span, ()))
                for span in zip(starts.tolist(), ends.tolist(), strict=True)
            )
            levels[rows] = [UNREAD if level is None else level for level in found]
            return levels
        from viewer.records import RecordBlock, Texts  # most logs open without them

        text = Texts(block.plain, starts, ends).joined()
        records = RecordBlock(text if block.is_clean else visible_lines(text), self._format)
        records.prepare("level")
        levels[rows] = np.where(records.has_header, np.maximum(records.stated_levels, HARMLESS), UNREAD)
        return levels

    def _levels_in_columns(self, block: Block) -> NDArray[np.int8]:
        levels = np.full(block.line_count, UNREAD, np.int8)
        if not self._columns or len(block.plain) < 2 * _HALF:
            return levels
        windows = np.ndarray(len(block.plain) - 2 * _HALF + 1, "<u8", block.plain, strides=(1,))
        starts, stops = block.bounds[:-1], block.bounds[1:]
        may_be_record = self._starts_record[np.frombuffer(block.plain, np.uint8).take(starts, mode="clip")]
        for column in self._columns:
            places = starts + column.offset
            seen = windows[np.minimum(places, len(windows) - 1)] & np.uint64(column.mask)
            seen *= may_be_record & (places + 2 * _HALF < stops) & (levels == UNREAD)
            for window, level in column.levels.items():
                levels += (seen == np.uint64(window)).view(np.int8) * np.int8(level - UNREAD)
        return levels

    def _find_columns(self, sample: Sequence[str]) -> list[_Column]:
        found: dict[int, list[tuple[str, str]]] = defaultdict(list)  # lines, and the word that each has there
        for text in sample:
            words = compiled(r"[A-Za-z]{4,}").finditer(text, 0, _LAST_COLUMN)
            word = next((word for word in words if word[0].lower() in LEVEL_WORDS), None)
            if word and text[: word.end()].isascii():
                found[word.start()].append((text, word[0]))
        usual = Counter({start: len(seen) for start, seen in found.items()}).most_common(_MOST_COLUMNS)
        columns = (self._column(start, found[start]) for start, count in usual if count * 10 >= len(sample))
        return [column for column in columns if column]

    def _column(self, start: int, seen: list[tuple[str, str]]) -> _Column | None:
        """None unless the word there is what decides the level, as trying others in its place shows."""
        (text, example), offset = seen[0], max(0, start - _HALF)
        spell = str.upper if example.isupper() else str.lower if example.islower() else str.title
        names = sorted({*map(spell, _USUAL_LEVELS), *(name for _, name in seen)})
        read = {
            name: self._format.read_header(text[:start] + name + text[start + len(example) :]).level for name in names
        }
        if read[spell("error")] == read[spell("info")]:
            return None
        lead = text[offset:start]
        is_fixed = [
            not character.isdigit() and all(other[place] == character for other, _ in seen)
            for place, character in enumerate(lead, offset)
        ]
        mask = int.from_bytes(bytes(0xFF * fixed for fixed in is_fixed) + b"\xff" * _HALF, "little")
        for first in {other[0] for other, _ in seen} if start else {name[0] for name in names}:
            self._starts_record[list(b"0123456789") if first.isdigit() else ord(first)] = True
        levels = {
            int.from_bytes((lead + name[:_HALF]).encode(), "little") & mask: max(HARMLESS, level.value)
            for name, level in read.items()
            if level is not Level.NONE
        }
        return _Column(offset, mask, levels)
