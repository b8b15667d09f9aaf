"""Measure a line too long to hold, fragment by fragment, so that any column of it can be found again."""

import re

from viewer.index.spans import Fragment
from viewer.source import Readable
from viewer.text.escapes import needs_cleaning, strip_escapes
from viewer.text.patterns import compiled
from viewer.text.sequences import ESCAPE
from viewer.text.visible import decode, last_frame

_LONGEST_ESCAPE = 4096  # a longer one may be cut in two by a fragment's end
_UNFINISHED_END = re.compile(rb"(?:[\xc0-\xff][\x80-\xbf]{0,2}|\^(?:\[(?:\[[0-9;:]{0,40})?)?|\[(?:8(?:m(?:ha?)?)?)?)\Z")


class GiantLine:
    """A giant line, as far as it has been read. It can be resumed as the log grows."""

    def __init__(self, source: Readable, offset: int, fragment_bytes: int) -> None:
        self.offset = offset
        self.end = offset  # of what has been read, with the LF once that is found
        self.is_finished = False
        self.fragments: tuple[Fragment, ...] = ()  # those of its last non-empty frame
        self._source = source
        self._fragment_bytes = fragment_bytes
        self._settled_end = offset
        self._settled: list[Fragment] = []
        self._is_after_cr = False

    def read_on(self, size: int, most_bytes: int) -> None:
        stop = self._settled_end + most_bytes
        last: bytes = b""
        while not self.is_finished and self._settled_end < min(stop, size):
            offset = self._settled_end
            wanted = min(self._fragment_bytes, size - offset)
            raw = self._source.read(offset, wanted)
            if (newline := raw.find(b"\n")) >= 0:
                raw, taken, self.is_finished = raw[:newline], newline + 1, True
            elif wanted < self._fragment_bytes:
                last = raw
                break
            else:
                taken = _safe_cut(raw)
                raw = raw[:taken]
            self._is_after_cr = _add_fragment(self._settled, offset, raw, self._is_after_cr)
            self._settled_end += taken
        fragments = self._settled.copy()
        _add_fragment(fragments, self._settled_end, last, self._is_after_cr)
        self.fragments = tuple(fragments)
        is_at_end = not self.is_finished and size - self._settled_end < self._fragment_bytes
        self.end = size if is_at_end and (last or self._settled_end < stop) else self._settled_end


def _add_fragment(fragments: list[Fragment], offset: int, raw: bytes, is_after_cr: bool) -> bool:
    """Add a piece to the frame being drawn, or start a new frame with it. Returns whether a CR is pending."""
    plain = strip_escapes(raw) if needs_cleaning(raw) else raw
    if drawn := plain.rstrip(b"\r"):
        if is_after_cr or b"\r" in drawn:
            fragments.clear()
        visible = last_frame(drawn)
        column = fragments[-1].column + fragments[-1].width if fragments else 0
        fragments.append(Fragment(offset, len(raw), column, len(visible if visible.isascii() else decode(visible))))
    return plain.endswith(b"\r") if plain else is_after_cr


def _safe_cut(raw: bytes) -> int:
    """A length that ends neither inside a character nor inside an escape."""
    cut = len(raw)
    if unfinished := _UNFINISHED_END.search(raw, max(0, cut - 48)):
        cut = unfinished.start()
    for escape in reversed(list(compiled(ESCAPE).finditer(raw, max(0, len(raw) - _LONGEST_ESCAPE)))):
        if escape.end() < cut:
            break
        cut = min(cut, escape.start())
        if len(escape[0]) > 1:  # a lone ESC may be the start of the terminator of the one before
            break
    return cut or len(raw)
