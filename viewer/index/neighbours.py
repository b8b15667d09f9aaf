"""Read raw lines on either side of an offset, without an index."""

from collections.abc import Iterator

from viewer.source import Readable

_READ_BYTES = 16 << 10


def raw_lines_from(source: Readable, offset: int, end: int, longest: int) -> Iterator[bytes]:
    """Lines with their LF. What follows the last LF comes last, even if empty. Stops at a line past `longest`."""
    pending = b""
    while offset < end and (data := source.read(offset, min(max(_READ_BYTES, len(pending)), end - offset))):
        offset += len(data)
        *whole, pending = (pending + data).split(b"\n")
        for line in whole:
            if len(line) >= longest:
                return
            yield line + b"\n"
        if len(pending) >= longest:
            return
    yield pending


def raw_lines_before(source: Readable, offset: int, start: int, longest: int) -> Iterator[bytes]:
    """The lines before a line's start, nearest first, without their LF. Stops at a line past `longest`."""
    if offset <= start:
        return
    offset -= 1
    pending = b""
    while offset > start:
        size = min(max(_READ_BYTES, len(pending)), offset - start)
        offset -= size
        pending, *whole = (source.read(offset, size) + pending).split(b"\n")
        for line in reversed(whole):
            if len(line) >= longest:
                return
            yield line
        if len(pending) >= longest:
            return
    yield pending
