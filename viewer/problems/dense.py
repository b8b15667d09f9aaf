"""Sort the lines of a server log's block, so that Python looks only at the few that need it."""

from operator import attrgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from viewer.index import Block, Candidate, Triggers
from viewer.problems.levels import HARMLESS, UNREAD, LevelReader
from viewer.problems.pages import COLUMNS, END_LINE, FIRST_LINE, LINE, NO_RULE, RULE, SEVERITY, Rows


class SortedBlock(NamedTuple):
    rows: NDArray[np.int64]  # of the warnings and errors that are one line long
    levels: NDArray[np.int8]  # of those
    candidates: list[Candidate]  # all else that may be a problem


def sort_block(block: Block, records: LevelReader, triggers: Triggers) -> SortedBlock:
    levels = records.levels(block)
    is_unread = levels == UNREAD
    is_problem = levels > HARMLESS
    may_continue = np.append(is_unread[1:], True)
    rows = np.flatnonzero(is_problem & ~may_continue)
    candidates = _candidates_among(block, is_unread, triggers) + [
        Candidate(row, int(block.bounds[row]), int(block.bounds[row + 1]) - 1, ())
        for row in np.flatnonzero(is_problem & may_continue).tolist()
    ]
    return SortedBlock(rows, levels[rows], sorted(candidates, key=attrgetter("row")))


def merge_rows(single: SortedBlock, read: Rows, claimed_before: int) -> Rows:
    """The one-line problems and those that were `read`, in order, less any inside another's range."""
    rows = np.empty((len(single.rows), COLUMNS), np.int64)
    rows[:, :SEVERITY] = single.rows[:, None]
    rows[:, SEVERITY] = single.levels
    rows[:, RULE] = NO_RULE
    if not len(read) and claimed_before < 0:
        return rows
    places = read[:, FIRST_LINE].searchsorted(rows[:, LINE], "right")
    is_free = rows[:, LINE] > np.append(claimed_before, read[:, END_LINE])[places]
    merged = np.concatenate([rows[is_free], read])
    return merged[merged[:, LINE].argsort(kind="stable")]


def _candidates_among(block: Block, is_wanted: NDArray[np.bool_], triggers: Triggers) -> list[Candidate]:
    if not is_wanted.any():
        return []
    text = block.plain
    if not is_wanted.all():
        is_kept = np.repeat(is_wanted, np.diff(block.bounds))[: len(text)]
        text = (np.frombuffer(text, np.uint8) * is_kept).tobytes()
    return triggers.candidates(block, text)[0]
