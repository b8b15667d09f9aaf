"""How a log's text is laid out in its bytes: the encoding, and what ends its lines.

The verdict depends on the first `HEAD_SIZE` bytes and on nothing else. So it is final once they are there,
and the same whether they came at once or one by one.
"""

import codecs
import re
from typing import NamedTuple

from viewer.source.base import BinaryFileError, SourceOptions
from viewer.source.encoding import UTF_8, choose_encoding, is_binary

HEAD_SIZE = 1 << 20
SAMPLE_SIZE = 64 << 10  # the part of the head in which the shapes of lines are looked for

_SHORTEST_FLATTENED = 256  # bytes
_FLATTENED_DESPITE_MORE_LINES = 32 << 10  # a first line this long stays recovered when lines are appended to it
_PROGRESS_FRAME = (
    rb"\d ?%|(?<![\d/.])\d+ ?/ ?\d+(?![\d/])|\x1b\[[012]?K|\d ?[kKMG]?(?:i?B|it)/s|\bETA\b|^[-\\|/](?: |$)"
)


class Layout(NamedTuple):
    encoding: str = UTF_8
    has_cr_line_ends: bool = False
    line_starts: bytes | None = None  # for a flattened log, the pattern that finds its lines


def detect_layout(name: str, head: bytes, options: SourceOptions) -> Layout:
    if options.encoding is None and is_binary(head):
        if options.allow_binary:
            return Layout()
        raise BinaryFileError(f"{name}: this looks like a binary file, not a log")
    encoding = choose_encoding(head, options.encoding)
    text = head if encoding == UTF_8 else codecs.getincrementaldecoder(encoding)("replace").decode(head).encode()
    if b"\n" not in text and _has_cr_line_ends(text[:SAMPLE_SIZE]):
        return Layout(encoding, has_cr_line_ends=True)
    return Layout(encoding, line_starts=_flattened_line_starts(text[:SAMPLE_SIZE]))


def _has_cr_line_ends(sample: bytes) -> bool:
    """CR also redraws a line, and a progress meter may do so for a long time before its first LF."""
    frames = [frame for frame in sample.split(b"\r") if frame]
    if len(frames) < 2:
        return False
    meter = re.compile(_PROGRESS_FRAME)
    return 2 * sum(bool(meter.search(frame)) for frame in frames) < len(frames)


def _flattened_line_starts(sample: bytes) -> bytes | None:
    first_line, _, rest = sample.partition(b"\n")
    if len(first_line) < (_FLATTENED_DESPITE_MORE_LINES if rest.strip() else _SHORTEST_FLATTENED):
        return None
    from viewer.source.line_shapes import choose_line_starts

    return choose_line_starts(first_line.removeprefix(codecs.BOM_UTF8))
