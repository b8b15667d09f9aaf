"""Count matching lines in one pass, with no index."""

from collections.abc import Callable, Iterator
from contextlib import closing

import numpy as np

from viewer.index import Limits
from viewer.index.cutting import block_end
from viewer.index.giant import GiantLine
from viewer.index.workers import map_in_order
from viewer.query.filter import Filter
from viewer.query.patterns.text_block import TextBlock
from viewer.query.terms import Terms
from viewer.source import Source
from viewer.text.visible import visible_lines, visible_text

_USUAL_LIMITS = Limits()


def count_matches(source: Source, filter: Filter, limits: Limits = _USUAL_LIMITS) -> int:
    """How many lines of all that `source` holds now pass a filter that `is_text_only`.

    To wait for a pipe's end, or to see notices, poll the source first.
    """
    if not filter.is_text_only:
        raise ValueError("only a filter of patterns can be counted without an index")
    terms = Terms(filter)
    while source.poll().pending is not None:
        pass

    def count_or_defer(part: range | GiantLine) -> int | Callable[[], int]:
        if isinstance(part, GiantLine):
            pieces = (visible_text(source.read(piece.offset, piece.size)) for piece in part.fragments)
            return lambda: any(terms.decide_long_line(pieces))
        block = _text_block(source.read(part.start, len(part)))
        siftings = terms.sift(block)

        def count() -> int:
            return block.count(terms.decide(block, siftings))

        return count() if terms.is_quick(siftings) else count

    with closing(map_in_order(count_or_defer, _parts(source, limits))) as counts:
        return sum(count() if callable(count) else count for count in counts)


def _parts(source: Source, limits: Limits) -> Iterator[range | GiantLine]:
    offset, size = 0, source.size
    while offset < size:
        if end := block_end(source, offset, size, limits):
            yield range(offset, end)
            offset = end
        else:
            giant = GiantLine(source, offset, limits.fragment_bytes)
            giant.read_on(size, size)
            yield giant
            offset = giant.end


def _text_block(raw: bytes) -> TextBlock:
    text = visible_lines(raw)
    if raw and not raw.endswith(b"\n"):
        text += b"\n"
    return TextBlock(text, is_ascii=int(np.frombuffer(text, np.uint8).max(initial=0)) < 0x80)
