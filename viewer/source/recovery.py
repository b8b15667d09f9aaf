"""Give a flattened log its line ends back. Only spaces change, so every offset stays what it was."""

import re

from viewer.source.line_shapes import Kind

# The text is cut in windows at fixed offsets. That keeps the result independent of how the bytes arrived,
# bounds what any pattern can cost, and lets go of the GIL between windows.
WINDOW_SIZE = 8 << 10
_LOOK_AHEAD = 2 << 10
_LOOK_BEHIND = 64
_LF = ord("\n")
_SPACE = ord(" ")


class LineRecovery:
    """Cuts the first line of a stream. Any lines after it never lost their ends, and pass unchanged."""

    def __init__(self, line_starts: bytes) -> None:
        self._pattern = re.compile(line_starts)
        self._behind = b" "  # so that a shape can match at the very start
        self._waiting = b""
        self._resume = -1  # where matching goes on, counted from the start of `_waiting`
        self._is_past_first_line = False

    def feed(self, data: bytes) -> bytes:
        """Take more text, and return as much as no later text can change."""
        if self._is_past_first_line:
            return data
        waiting = self._waiting + data
        line_end = waiting.find(b"\n")
        length = len(waiting) if line_end < 0 else line_end
        settled = []
        start = 0
        while length - start >= WINDOW_SIZE + _LOOK_AHEAD:
            text, self._resume = self._cut(waiting[start : start + WINDOW_SIZE + _LOOK_AHEAD], WINDOW_SIZE)
            settled.append(text)
            start += len(text)
            self._behind = waiting[start - _LOOK_BEHIND : start]
        self._waiting = waiting[start:length]
        if line_end >= 0:
            settled += [self.unsettled(), waiting[line_end:]]
            self._waiting, self._is_past_first_line = b"", True
        return b"".join(settled)

    def unsettled(self) -> bytes:
        """The text that `feed` still holds, cut as it would be if nothing followed."""
        return self._cut(self._waiting, len(self._waiting))[0]

    def _cut(self, window: bytes, size: int) -> tuple[bytes, int]:
        """Cut the first `size` bytes of `window`, or up to the end of a match that straddles them."""
        text = self._behind + window
        origin = len(self._behind)
        limit = origin + size
        lines = bytearray(text)
        resume = limit
        for match in self._pattern.finditer(text, origin + self._resume):
            start, end = match.span()
            if start >= limit:
                break
            if match.lastgroup != Kind.END:
                lines[start] = _LF
            resume = max(limit, end)
            if match.lastgroup in (Kind.LINE, Kind.END) and end < len(text) and text[end] == _SPACE:
                lines[end] = _LF
                if end >= limit:
                    # The space just cut belongs to this window, and the next match may begin with it.
                    return bytes(lines[origin : end + 1]), -1
        return bytes(lines[origin:resume]), 0
