"""Apply one layout to many lines.

Headers come in few shapes, once every digit counts as the same. So the pattern of a text layout is matched on one
line of each shape, and the columns that it finds there hold for the others. JSON is decoded by msgspec, into only the
keys that are asked for.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence
from functools import cached_property, lru_cache
from itertools import repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from viewer.formats.fields import as_text, pair_pattern, pair_value, typed
from viewer.formats.layouts import HEADER_REACH, Layout, Syntax, message_text
from viewer.index.newlines import Positions
from viewer.records.texts import WIDEST, Groups, Mask, Texts, fitting_width, group_rows, shapes_of

Levels = NDArray[np.int8]
Values = list[Any]  # None where a line has no such field

_FEW_LINES = 48  # are matched one by one sooner than they are grouped
_MARGIN = 6  # how far past a group its pattern may look
_WORD_MARGIN = 16  # the same, where it has found no level
_NO_MATCH = (-2, -2, 1 << 30)


class Matching(ABC):
    """What a layout finds in some texts. All but `matched` have an entry for each text, matched or not."""

    def __init__(self, layout: Layout, texts: Texts) -> None:
        self.layout, self.texts = layout, texts

    @property
    @abstractmethod
    def matched(self) -> Mask: ...

    @abstractmethod
    def stamps(self) -> Texts | None: ...

    @abstractmethod
    def levels(self) -> Levels | None: ...

    @abstractmethod
    def written_levels(self) -> Values: ...

    @abstractmethod
    def messages(self) -> Texts: ...

    def message_values(self) -> Values:
        """Like `messages`, with any LF kept."""
        return self.messages().strings()

    @abstractmethod
    def columns(self, names: Sequence[str]) -> list[Values | None]:
        """None for a field that no line of this layout can have."""

    def prepare(self, names: Sequence[str]) -> None:  # noqa: B027
        """Say what will be asked for, where one pass can fetch it all."""


class TextMatching(Matching):
    def __init__(self, layout: Layout, texts: Texts) -> None:
        super().__init__(layout, texts)
        self._found: dict[str, Texts] = {}
        self._matched: Mask | None = None
        self._first = "time"
        self._shapes: tuple[int, Groups] | None = None  # of all the lines, by their first so many bytes

    @property
    def matched(self) -> Mask:
        if self._matched is None:
            groups = self.layout.expression.groupindex if self._may_match.any() else ()
            self._group(next((name for name in (self._first, "time", "level") if name in groups), "message"))
        assert self._matched is not None
        return self._matched

    def prepare(self, names: Sequence[str]) -> None:
        self._first = next((name for name in ("message", "level") if name in names), "time")

    def stamps(self) -> Texts | None:
        return self._group("time") if self._has("time") else None

    def levels(self) -> Levels | None:
        if not self._has("level"):
            return None
        words = self._group("level")
        groups = group_rows(words.windows(fitting_width(int((words.ends - words.starts).max()))))
        levels = [self.layout.level_of(word or None) for word in words[groups.examples].strings()]
        return np.array(levels, np.int8).take(groups.numbers)

    def written_levels(self) -> Values:
        return [word or None for word in self._group("level").strings()]

    def messages(self) -> Texts:
        messages = self._group("message")
        if self.layout.syntax is not Syntax.LOGFMT or b"\\" not in messages.data:
            return messages
        return Texts.of_strings(self.message_values())

    def message_values(self) -> Values:
        texts = self._group("message").strings()
        return [pair_value(f'"{text}"').rstrip("\r\n") if "\\" in text else text for text in texts]

    def columns(self, names: Sequence[str]) -> list[Values | None]:
        if self.layout.syntax is Syntax.LOGFMT:
            return [pair_column(self._strings, name) for name in names]
        own = self.layout.group_fields if self._may_match.any() else ()
        return [self._column(name) if name in own else None for name in names]

    def _column(self, name: str) -> Values:
        written = [match and match[name] for match in self._matches]
        values = {text: None if text in (None, "", "-") else typed(text or "") for text in set(written)}
        return list(map(values.__getitem__, written))

    @cached_property
    def _strings(self) -> list[str]:
        return self.texts.strings()

    @cached_property
    def _matches(self) -> list[re.Match[str] | None]:
        return list(map(self.layout.expression.match, self._strings, repeat(0), repeat(HEADER_REACH)))

    def _has(self, group: str) -> bool:
        return bool(self._may_match.any()) and group in self.layout.expression.groupindex

    @cached_property
    def _may_match(self) -> Mask:
        """A line that does not match cannot answer for others, so the usual ones are ruled out first."""
        layout, texts = self.layout, self.texts
        if layout.is_users or layout.is_wrapper:
            return np.ones(len(texts), np.bool_)
        firsts = texts.first_bytes()
        may_match: Mask = firsts > ord(" ")
        if not may_match.all():
            may_match |= (firsts == ord(" ")) & (layout.syntax is Syntax.INFERRED)
            padded = np.flatnonzero(may_match & (firsts == ord(" ")))
            may_match[padded] = (texts[padded].windows(8)[:, :4] != ord(" ")).any(axis=1)
        if layout.name == "any-stamp" and may_match.any():
            windows = texts.windows(64)
            is_digit = (windows - np.uint8(ord("0")) < 10).ravel()
            is_clock = np.zeros(len(is_digit), np.bool_)
            is_clock[1:-1] = (windows.ravel()[1:-1] == ord(":")) & is_digit[:-2] & is_digit[2:]
            may_match &= (
                is_clock.view(np.uint64).reshape(-1, 8).any(axis=1) | (firsts == ord("[")) | (firsts == ord("1"))
            )
        return may_match

    def _group(self, name: str) -> Texts:
        """Empty where a line lacks it."""
        if name not in self._found:
            starts, ends = self._locate(name)
            self._matched = starts > _NO_MATCH[0]
            starts, ends = self.texts.starts + np.maximum(starts, 0), self.texts.starts + np.maximum(ends, 0)
            if name == "message":
                ends = np.minimum(ends, self.texts.ends)
            self._found[name] = Texts(self.texts.data, starts, ends)
        return self._found[name]

    def _locate(self, name: str) -> tuple[Positions, Positions]:
        """The group's columns in each line: -1 where a line lacks it, and less where it does not match."""
        count = len(self.texts)
        starts, ends = np.full(count, _NO_MATCH[0]), np.full(count, _NO_MATCH[1])
        if self._shapes:  # a group that lies further left needs no new sorting
            width, shapes = self._shapes
            if ((spans := self._spans(self.texts[shapes.examples], name))[:, 2] <= width).all():
                return spans[:, 0].take(shapes.numbers), spans[:, 1].take(shapes.numbers)
        rows = np.flatnonzero(self._may_match)
        while len(rows) > _FEW_LINES and not self.layout.is_users:
            texts = self.texts if len(rows) == count else self.texts[rows]
            needs = self._spans(texts[:: len(rows) // 7], name)[:, 2]
            if not (needs <= WIDEST).any():
                break
            width = fitting_width(int(needs[needs <= WIDEST].max()))
            shapes = group_rows(shapes_of(texts.windows(width)))
            spans = self._spans(texts[shapes.examples], name)
            is_sure = (spans[:, 2] <= width) | ((texts.ends - texts.starts)[shapes.examples] < width)
            if len(rows) == count and is_sure.all():
                self._shapes = (width, shapes) if len(shapes.examples) <= count // 32 else None
                return spans[:, 0].take(shapes.numbers), spans[:, 1].take(shapes.numbers)
            starts[rows], ends[rows] = spans[:, 0].take(shapes.numbers), spans[:, 1].take(shapes.numbers)
            is_settled = is_sure.take(shapes.numbers)
            is_settled[shapes.examples] = True
            rows = rows[~is_settled]
            if 8 * len(rows) > 7 * len(texts):
                break
        if len(rows):
            starts[rows], ends[rows], _ = self._spans(self.texts[rows], name).T
        return starts, ends

    def _spans(self, texts: Texts, name: str) -> Positions:
        """For each text: where the group starts and ends, and how many bytes it took to tell."""
        expression = self.layout.expression
        has_group, has_marks = name in expression.groupindex, "_head" in expression.groupindex
        strings = texts.cut(4 * HEADER_REACH).strings("surrogateescape")
        spans: list[tuple[int, ...]] = []
        for match in map(expression.match, strings, repeat(0), repeat(HEADER_REACH)):
            if not match:
                spans.append(_NO_MATCH)
                continue
            start, end = match.span(name) if has_group else (-1, -1)
            needs = (
                max(end, match.end("_head")) + (_MARGIN if start < end else _WORD_MARGIN)
                if has_marks and start >= 0
                else _NO_MATCH[2]
            )
            if name == "message" and start < 0 and self.layout.syntax is not Syntax.LOGFMT:
                start, end = match.end(), _NO_MATCH[2]
                needs = start + _MARGIN if has_marks and match["_whole"] is not None else end
            elif name == "message" and end == len(match.string):
                needs = _NO_MATCH[2]
            span = start, end, needs
            spans.append(span if match.string.isascii() else tuple(_in_bytes(match.string, each) for each in span))
        return np.array(spans, np.int64).reshape(-1, 3)


def _in_bytes(text: str, column: int) -> int:
    return column if column < 0 else len(text[:column].encode("utf-8", "surrogateescape")) + max(0, column - len(text))


class JsonMatching(Matching):
    def __init__(self, layout: Layout, texts: Texts) -> None:
        super().__init__(layout, texts)
        self._columns: dict[str, Values] = {}
        self._matched: Mask | None = None
        self._wanted: list[str] = []

    @property
    def matched(self) -> Mask:
        if self._matched is None:
            self._fetch([])
        assert self._matched is not None
        return self._matched

    def prepare(self, names: Sequence[str]) -> None:
        layout = self.layout
        keys = {"time": layout.time_keys, "level": layout.level_keys, "message": layout.message_keys}
        self._wanted += [key for name in names for key in keys.get(name, (name,))]

    def stamps(self) -> Texts | None:
        return _texts_of(self._first_of(self.layout.time_keys), _stamp_text) if self.layout.time_keys else None

    def written_levels(self) -> Values:
        return self._first_of(self.layout.level_keys)

    def levels(self) -> Levels | None:
        written = self.written_levels()
        if not set(map(type, written)) <= {str, int, type(None)}:
            written = [value if value is None else as_text(value) for value in written]
        levels = {value: self.layout.level_of(value).value & 0xFF for value in set(written)}
        return np.frombuffer(bytes(map(levels.__getitem__, written)), np.int8)

    def messages(self) -> Texts:
        return Texts.of_strings(self.message_values())

    def message_values(self) -> Values:
        written = self._first_of(self.layout.message_keys)
        return [text.rstrip("\r\n") if type(text) is str else message_text(text) for text in written]

    def columns(self, names: Sequence[str]) -> list[Values | None]:
        self._fetch(names)
        return [self._columns[name] for name in names]

    def _first_of(self, keys: Sequence[str]) -> Values:
        self._fetch(keys)
        values = self._columns[keys[0]] if keys else [None] * len(self.texts)
        for key in keys[1:]:
            if self._columns[key].count(None) < len(values):
                values = [
                    other if value is None else value for value, other in zip(values, self._columns[key], strict=True)
                ]
        return values

    def _fetch(self, names: Sequence[str]) -> None:
        from viewer.records.json_lines import decode_columns  # which loads msgspec

        missing = [name for name in dict.fromkeys([*names, *self._wanted]) if name not in self._columns]
        if self._matched is None or not self._columns.keys() >= set(names):
            self._matched, columns = decode_columns(self.texts, missing)
            self._columns = self._columns | dict(zip(missing, columns, strict=True))


def _stamp_text(value: Any) -> str:
    return str(value) if type(value) in (str, int, float) else ""


def _texts_of(values: Values, convert: Any) -> Texts:
    return Texts.of_strings([value if type(value) is str else convert(value) for value in values])


def match_layout(layout: Layout, texts: Texts) -> Matching:
    return (JsonMatching if layout.syntax is Syntax.JSON else TextMatching)(layout, texts)


def pair_column(texts: list[str], name: str) -> Values:
    """The value of `name=value` in each text."""
    key, match = f"{name}=", _pair_pattern(name).match
    written = [found[1] if key in text and (found := match(text)) else None for text in texts]
    values = {text: text if text is None else pair_value(text) for text in set(written)}
    return list(map(values.__getitem__, written))


_pair_pattern = lru_cache(maxsize=64)(pair_pattern)
