"""Judge every line of a block by its timestamp, without parsing each.

One line is parsed and serves as a template. All lines that start the same but for the digits of the clock are then
read at once, from those digits' columns. Nothing assumes that the log is in order of time.
"""

import re
from collections import defaultdict

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from viewer.index.newlines import Positions, line_bounds
from viewer.query.patterns.bits import Mask
from viewer.query.period import SECOND, Period
from viewer.text.timestamps import STAMP_REACH, Stamp, find_stamp
from viewer.text.visible import decode

Verdicts = NDArray[np.int8]  # for each line: 1 inside the period, 0 outside it, or `_UNSTAMPED`
_UNSTAMPED = -1

_CLOCK = re.compile(r"(?<!\d)\d\d:\d\d:\d\d(?:[.,]\d+)?", re.ASCII)
_DIGIT_WORTH = [seconds * SECOND for seconds in (36000, 3600, 600, 60, 10, 1)] + [10**n for n in range(5, -1, -1)]
_MOST_TEMPLATES = 12  # each costs a pass over the lines that are left


def judge_lines(text: bytes, period: Period) -> Verdicts:
    """Every line of `text` ends in LF."""
    bounds = line_bounds(text)
    verdicts = np.full(len(bounds) - 1, _UNSTAMPED, np.int8)
    singles: defaultdict[Stamp, list[tuple[int, int]]] = defaultdict(list)  # rows and times, by kind of stamp
    left, done, templates = np.arange(len(verdicts)), 0, 0
    while done < len(left):
        row, done = left.item(done), done + 1
        start = bounds.item(row)
        line = decode(text[start : min(bounds.item(row + 1) - 1, start + 4 * STAMP_REACH)])
        if not (stamp := find_stamp(line)):
            continue
        singles[Stamp(0, 0, 0, *stamp[3:])].append((row, round(stamp.seconds * SECOND)))
        if done < len(left) and templates < _MOST_TEMPLATES:
            left, done, templates = left[done:], 0, templates + 1
            fits, times = _read_like(line, stamp, text, bounds[left])
            verdicts[left[fits]] = period.holds(times, stamp)
            left = left[~fits]
    for kind, found in singles.items():
        rows, times = np.array(found, np.int64).T
        verdicts[rows] = period.holds(times, kind)
    return verdicts


def carry_over(verdicts: Verdicts, was_inside: bool) -> Mask:
    """A line without a stamp goes with the last that had one, as a stack trace does with its record."""
    is_stamped = verdicts != _UNSTAMPED
    inside: Mask = np.append(was_inside, verdicts[is_stamped] == 1)[np.cumsum(is_stamped)]
    return inside


def _read_like(line: str, stamp: Stamp, text: bytes, starts: Positions) -> tuple[Mask, Positions]:
    """Which of the lines at `starts` fit the template, and their times."""
    # What follows a stamp could lengthen it, unless a space has ended it; then only a zone could.
    is_ended = line[stamp.end - 1] == " "
    template = (line + "\n")[: stamp.end + (not is_ended)]
    clock = _CLOCK.search(line, stamp.start, stamp.end)
    if not clock or not template.isascii():
        return np.zeros(len(starts), np.bool_), np.zeros(0, np.int64)
    digits = [column for column in range(*clock.span()) if line[column].isdigit()]
    lowest, spread = np.frombuffer(template.encode(), np.uint8).copy(), np.zeros(len(template), np.uint8)
    lowest[digits], spread[digits] = ord("0"), 9
    padded = np.frombuffer(text + bytes(len(template) + 2), np.uint8)
    columns = np.ascontiguousarray(sliding_window_view(padded, len(template) + 2)[starts].T)
    fits: Mask = np.logical_and.reduce(columns[:-2] - lowest[:, None] <= spread[:, None])
    if is_ended:
        fits &= ((columns[-2] != ord("+")) & (columns[-2] != ord("-"))) | (columns[-1] - ord("0") > 9)
    times = np.full(len(starts), round(stamp.seconds * SECOND))
    for column, worth in zip(digits, _DIGIT_WORTH, strict=False):
        times += (columns[column].astype(np.int64) - ord(line[column])) * worth
    return fits, times[fits]
