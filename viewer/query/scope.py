"""The conditions of a filter that need no text: ranges, marks and level."""

from typing import Protocol

import numpy as np

from viewer.index import Span
from viewer.index.newlines import Positions
from viewer.query.filter import Filter
from viewer.query.patterns.bits import Mask
from viewer.query.rows import merge_ranges


class ProblemRanges(Protocol):
    """What a level filter needs of `Problems`."""

    def ranges(self, start: int, stop: int) -> Positions:
        """Rows of line, first line, last line and severity, for the problems that touch these lines."""


class Scope:
    def __init__(self, filter: Filter) -> None:
        self._level = filter.level
        marks = None if filter.marks is None else [(line, line) for line in filter.marks]
        self._range_lists = [merge_ranges(ranges) for ranges in (filter.ranges, marks) if ranges is not None]

    def mask(self, span: Span, problems: ProblemRanges | None) -> Mask | None:
        """The lines of a block that are in scope; None where nothing limits it."""
        masks = [_covered(span, *ranges) for ranges in self._range_lists]
        if self._level is not None and all(mask.any() for mask in masks):
            if problems is None:
                raise ValueError("a level filter needs the log's problems")
            found = problems.ranges(span.first_line, span.stop_line)
            masks.append(_covered(span, *found[found[:, 3] >= self._level, 1:3].T))
        return np.logical_and.reduce(masks) if masks else None


def _covered(span: Span, firsts: Positions, lasts: Positions) -> Mask:
    """The ranges are in order and do not overlap."""
    touching = slice(lasts.searchsorted(span.first_line), firsts.searchsorted(span.stop_line))
    changes = np.zeros(span.line_count + 1, np.int8)
    changes[np.maximum(firsts[touching] - span.first_line, 0)] = 1
    changes[np.minimum(lasts[touching] + 1 - span.first_line, span.line_count)] -= 1
    return np.cumsum(changes[:-1], dtype=np.int8) > 0
