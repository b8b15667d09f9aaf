"""Stretches of several texts read as one, as the files of a rotated log are."""

import bisect
from typing import NamedTuple

from viewer.source.base import Readable, SourceChangedError


class _Link(NamedTuple):
    offset: int  # in the chain
    text: Readable
    start: int  # in `text`


class _LineEnd:
    def read(self, offset: int, size: int) -> bytes:
        return b"\n"[offset : offset + size]


class Chain:
    """It only grows. One thread extends it while any thread reads."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.size = 0
        self._links: list[_Link] = []
        self._taken: dict[Readable, int] = {}

    def taken(self, text: Readable) -> int:
        """How many bytes of `text` are in the chain."""
        return self._taken.get(text, 0)

    def extend(self, text: Readable, end: int) -> None:
        """Add what the chain lacks of `text`, up to its offset `end`."""
        start = self.taken(text)
        if end <= start:
            return
        if not self._links or self._links[-1].text is not text:
            self._links.append(_Link(self.size, text, start))
        self._taken[text] = end
        self.size += end - start

    def is_at_line_start(self) -> bool:
        return self.size == 0 or self.read(self.size - 1, 1) == b"\n"

    def end_line(self) -> None:
        if not self.is_at_line_start():
            self.extend(_LineEnd(), 1)

    def find(self, offset: int, size: int) -> tuple[Readable, int] | None:
        """The one text that holds all of these bytes, and their offset in it."""
        first, last = (
            bisect.bisect_right(self._links, at, key=lambda link: link.offset)
            for at in (offset, offset + max(size - 1, 0))
        )
        if first != last or not first or offset + size > self.size:
            return None
        link = self._links[first - 1]
        return link.text, link.start + offset - link.offset

    def read(self, offset: int, size: int) -> bytes:
        end = min(offset + size, self.size)
        parts = []
        while 0 <= offset < end:
            following = bisect.bisect_right(self._links, offset, key=lambda link: link.offset)
            link = self._links[following - 1]
            stop = min(end, self._links[following].offset) if following < len(self._links) else end
            parts.append(link.text.read(link.start + offset - link.offset, stop - offset))
            if len(parts[-1]) < stop - offset:
                raise SourceChangedError(f"{self._name}: the file changed while it was being read")
            offset = stop
        return b"".join(parts)
