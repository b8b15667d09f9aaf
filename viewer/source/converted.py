"""Turn text of any layout into UTF-8 with LF line ends, in a spool, a piece at a time."""

import codecs
from typing import TYPE_CHECKING

from viewer.source.base import Notice, Update
from viewer.source.encoding import UTF_8, byte_order_mark
from viewer.source.layout import HEAD_SIZE, Layout
from viewer.source.spool import Spool, SpoolFullError
from viewer.source.stored import Bytes

if TYPE_CHECKING:
    from viewer.source.recovery import LineRecovery

_PIECE_SIZE = HEAD_SIZE
_RECOVERY_PIECE_SIZE = 128 << 10  # recovery is far slower than decoding


class Converted(Spool):
    """The part of `content` that has been converted so far."""

    def __init__(self, content: Bytes, layout: Layout) -> None:
        super().__init__()
        self._content = content
        self._layout = layout
        mark = byte_order_mark(layout.encoding)
        self._position = len(mark) if content.read(0, len(mark)) == mark else 0
        self._decoder = codecs.getincrementaldecoder(layout.encoding)("replace")
        self._ended_with_cr = False
        self._recovery: LineRecovery | None = None
        if layout.line_starts is not None:
            from viewer.source import recovery

            self._recovery = recovery.LineRecovery(layout.line_starts)
        self._settled_size = 0  # what follows it in the spool may be cut differently once more text is known
        self._shows_everything = False
        self._is_full = False

    def advance(self, expects_more: bool) -> Update:
        """Convert a piece. With `expects_more`, text that later bytes could change is held back."""
        piece_size = _RECOVERY_PIECE_SIZE if self._recovery else _PIECE_SIZE
        data = self._content.read(self._position, max(0, min(piece_size, self._content.size - self._position)))
        if self._is_full or (self._shows_everything and not data):
            return Update()
        self._position += len(data)
        has_more = bool(data) and self._position < self._content.size
        self._shows_everything = not (has_more or expects_more)
        settled = self._convert(data)
        unsettled = self._recovery.unsettled() if self._recovery and self._shows_everything else b""
        try:
            is_revised = self._write(settled + unsettled)
        except SpoolFullError as error:
            self._is_full = True
            return Update(notices=(Notice(str(error), is_error=True),))
        self._settled_size += len(settled)
        return Update(restarted=is_revised, pending=self._position / self._content.size if has_more else None)

    def _convert(self, data: bytes) -> bytes:
        if self._layout.encoding != UTF_8:
            data = self._decoder.decode(data).encode(errors="replace")
        if self._layout.has_cr_line_ends and data:
            completes_crlf = self._ended_with_cr and data.startswith(b"\n")
            self._ended_with_cr = data.endswith(b"\r")
            data = data[completes_crlf:].replace(b"\r\n", b"\n").replace(b"\r", b"\n")
        return self._recovery.feed(data) if self._recovery else data

    def _write(self, text: bytes) -> bool:
        """Put `text` after the settled part, and tell whether that changed anything already shown."""
        shown = self.read(self._settled_size, min(len(text), self.size - self._settled_size))
        if text.startswith(shown):
            self.append(text[len(shown) :])
            return False
        self.rewind(self._settled_size)
        self.append(text)
        return True
