"""Server logs: tell records from other lines, and read each record's level."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.formats.rules import SAMPLE_COLUMNS, Layout, Severity
from viewer.index import Block
from viewer.text.patterns import compiled

# A line's level is a `Severity`, or one of these.
HARMLESS = 0
UNREAD = -1

_MOST_COLUMNS = 4
_HALF = 4  # a level is told by this many of its bytes, and as many before it
_USUAL_LEVELS = ("trace", "debug", "info", "warn", "warning", "error", "fatal", "critical")


class _Column(NamedTuple):
    """A place where many records have their level, and what the 8 bytes around it look like."""

    offset: int
    mask: int
    levels: dict[int, int]


class LevelReader:
    """Reads the levels of one server log's records."""

    def __init__(self, layout: Layout, sample: Sequence[str]) -> None:
        @lru_cache(256)
        def level_named(name: str | None) -> int:
            if name and compiled(layout.error).fullmatch(name):
                return Severity.ERROR.value
            is_warning = name and layout.warning and compiled(layout.warning).fullmatch(name)
            return Severity.WARNING.value if is_warning else HARMLESS

        self.layout = layout
        self._match = compiled(layout.pattern).match
        self._level_named = level_named
        self._starts_record = np.zeros(256, np.bool_)  # by a line's first byte
        for first in {text[0] for text in sample if self._match(text) and text[0].isascii()}:
            self._starts_record[list(b"0123456789") if first.isdigit() else ord(first)] = True
        self._columns = self._find_columns(sample)

    def level(self, text: str) -> int | None:
        """None where the line is no record. It agrees with `levels`, wherever that has an answer."""
        start = text[:SAMPLE_COLUMNS].encode()
        for column in self._columns if start and self._starts_record[start[0]] else ():
            window = start[column.offset : column.offset + 2 * _HALF]
            if len(window) == 2 * _HALF and (seen := int.from_bytes(window, "little") & column.mask) in column.levels:
                return column.levels[seen]
        match = self._match(text)
        return self._level_named(match["level"]) if match else None

    def levels(self, block: Block) -> NDArray[np.int8]:
        """The level of each line that has it in a usual column, with no Python run for any. The rest are `UNREAD`."""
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
        found: dict[int, list[tuple[bytes, str]]] = defaultdict(list)
        for text in sample:
            match = self._match(text)
            if match and match["level"] and match["level"].isalpha() and len(match["level"]) >= _HALF:
                start = match.start("level")
                offset = max(0, start - _HALF)
                if text[: start + _HALF].isascii():
                    found[start].append((text[offset:start].encode(), match["level"]))
        usual = Counter({start: len(seen) for start, seen in found.items()}).most_common(_MOST_COLUMNS)
        return [self._column(start, found[start]) for start, count in usual if count * 10 >= len(sample)]

    def _column(self, start: int, seen: list[tuple[bytes, str]]) -> _Column:
        lead, example = seen[0]
        is_fixed = [
            not chr(byte).isdigit() and all(other[place] == byte for other, _ in seen)
            for place, byte in enumerate(lead)
        ]
        mask = int.from_bytes(bytes(0xFF * fixed for fixed in is_fixed) + b"\xff" * _HALF, "little")
        spell = str.upper if example.isupper() else str.lower if example.islower() else str.title
        names = {*map(spell, _USUAL_LEVELS), *(name for _, name in seen)}
        levels = {
            int.from_bytes(lead + name.encode()[:_HALF], "little") & mask: self._level_named(name)
            for name in sorted(names)
        }
        return _Column(start - len(lead), mask, levels)
