"""A line's *visible* text: what a terminal would leave on screen. Search, rules, copy and printing all use it."""

import re

from viewer.text.escapes import needs_cleaning, strip_escapes

CR, BACKSPACE = 0x0D, 0x08  # bytes find a number five times as fast as they find other bytes
BACKSPACES = re.compile("(\x08+)")


def decode(text: bytes) -> str:
    return text.decode("utf-8", "replace")


def visible_text(raw_line: bytes) -> str:
    """The visible text of one line, given without its LF."""
    return decode(last_frame(strip_escapes(raw_line)) if needs_cleaning(raw_line) else raw_line)


def last_frame(plain_line: bytes) -> bytes:
    """The last non-empty frame of a plain line that CR redraws, with its backspaces applied."""
    if CR in plain_line:
        plain_line = plain_line.rstrip(b"\r").rpartition(b"\r")[2]
    if BACKSPACE in plain_line:
        return apply_backspaces(plain_line.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")
    return plain_line


def hidden_frames(raw_line: bytes) -> list[str]:
    """The frames that the visible one was drawn over."""
    if not needs_cleaning(raw_line):
        return []
    frames = [frame for frame in strip_escapes(raw_line).split(b"\r") if frame]
    return [decode(last_frame(frame)) for frame in frames[:-1] if frame.strip()]


def resolve_frames(plain: bytes) -> bytes:
    """The visible text of many plain lines, still as UTF-8. Only lines with a CR or a backspace cost any Python."""
    for control in (b"\r", b"\x08"):
        pieces = []
        done = 0
        while (found := plain.find(control, done)) >= 0:
            start = plain.rfind(b"\n", done, found) + 1 or done
            end = plain.find(b"\n", found)
            end = len(plain) if end < 0 else end
            pieces += [plain[done:start], last_frame(plain[start:end])]
            done = end
        if pieces:
            plain = b"".join([*pieces, plain[done:]])
    return plain


def visible_lines(raw: bytes) -> bytes:
    """The visible text of many raw lines, still as UTF-8."""
    return resolve_frames(strip_escapes(raw)) if needs_cleaning(raw) else raw


def apply_backspaces(text: str) -> str:
    """A backspace moves left without erasing, and what follows it overwrites. Blanks past the cursor are dropped."""
    cells: list[str] = []
    cursor = 0
    for piece in BACKSPACES.split(text):
        if piece.startswith("\x08"):
            cursor = max(0, cursor - len(piece))
        else:
            cells[cursor : cursor + len(piece)] = piece
            cursor += len(piece)
    return "".join(cells[:cursor]) + "".join(cells[cursor:]).rstrip(" ")
