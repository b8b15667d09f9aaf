"""Stretches of several texts read as one, as the files of a rotated log are."""

import bisect
from typing import NamedTuple

from viewer.source.base import Readable, SourceChangedError


class _Stretch(NamedTuple):
    offset: int  # in the joined text
    text: Readable
    start: int  # in `text`


class JoinedText:
    """A list of stretches that reads as one text. One thread extends it while any thread reads."""

    def __init__(self, name: str) -> None:
        self.size = 0
        self._name = name
        self._stretches: list[_Stretch] = []

    def add(self, text: Readable, start: int, size: int) -> None:
        last = self._stretches[-1] if self._stretches else None
        if size and not (last and last.text is text and last.start + self.size - last.offset == start):
            self._stretches.append(_Stretch(self.size, text, start))
        self.size += size

    def cut(self, size: int) -> None:
        self.size = size
        self._stretches = [stretch for stretch in self._stretches if stretch.offset < size]

    def find(self, offset: int) -> tuple[Readable, int, int]:
        """The text that holds the byte at `offset`, its offset there, and how many bytes the stretch has left."""
        size, stretches = self.size, self._stretches
        after = bisect.bisect_right(stretches, offset, key=lambda stretch: stretch.offset)
        if not after:
            raise self._changed()
        stretch, end = stretches[after - 1], stretches[after].offset if after < len(stretches) else size
        return stretch.text, stretch.start + offset - stretch.offset, end - offset

    def read(self, offset: int, size: int) -> bytes:
        end = min(offset + size, self.size)
        pieces = []
        while 0 <= offset < end:
            text, start, left = self.find(offset)
            wanted = min(left, end - offset)
            pieces.append(text.read(start, wanted) if wanted > 0 else b"")
            if len(pieces[-1]) < max(wanted, 1):
                raise self._changed()
            offset += wanted
        return b"".join(pieces)

    def _changed(self) -> SourceChangedError:
        return SourceChangedError(f"{self._name}: the file changed while it was being read")
