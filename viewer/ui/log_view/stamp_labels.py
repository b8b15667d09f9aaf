"""Show timestamps as written, not at all, as the time since the start, or as the gap from the line before."""

from enum import StrEnum

from viewer.index import Lines
from viewer.text.roles import Role
from viewer.text.timestamps import Stamp, find_stamp
from viewer.text.units import format_duration
from viewer.ui.log_view.shown_text import Edit

LONG_GAP_SECONDS = 5
VERY_LONG_GAP_SECONDS = 60
_REACH_LINES = 50  # how far to look for a line that has a time
_LABEL_COLUMNS = 9
_DAY = 86400


class TimestampMode(StrEnum):
    WRITTEN = "written"
    HIDDEN = "hidden"
    ELAPSED = "elapsed"
    GAP = "gap"


class StampLabels:
    """For one log, from its start."""

    def __init__(self) -> None:
        self._first: Stamp | None = None

    def edits(self, lines: Lines, line: int, stamp: Stamp | None, mode: TimestampMode) -> list[Edit]:
        if mode is TimestampMode.WRITTEN:
            return []
        hidden = [Edit(stamp.start, stamp.end)] if stamp else []
        if mode is TimestampMode.HIDDEN:
            return hidden
        self._first = self._first or _first_stamp(lines, range(min(len(lines), _REACH_LINES))) or stamp
        if self._first is None:
            return []
        label, role = "", Role.DIMMED
        if stamp and mode is TimestampMode.ELAPSED:
            label = _clock(_between(self._first, stamp))
        elif stamp:
            before = _first_stamp(lines, range(line - 1, max(line - _REACH_LINES, 0) - 1, -1))
            label, role = _gap(_between(before or stamp, stamp))
        return [Edit(0, 0, f"{label:>{_LABEL_COLUMNS}}  ", role), *hidden]


def _first_stamp(lines: Lines, numbers: range) -> Stamp | None:
    return next(filter(None, (find_stamp(lines.text(line)) for line in numbers)), None)


def _between(earlier: Stamp, later: Stamp) -> float:
    seconds = later.seconds - earlier.seconds
    if earlier.is_dated != later.is_dated or (not later.is_dated and seconds < -_DAY / 2):
        return seconds % _DAY  # a clock without a date starts again at midnight
    return seconds


def _clock(seconds: float) -> str:
    minutes, milliseconds = divmod(round(abs(seconds) * 1000), 60_000)
    hours, minutes = divmod(minutes, 60)
    sign = "-" if seconds <= -0.001 else ""
    clock = f"{minutes:02}:{milliseconds / 1000:06.3f}"
    if not hours:
        return sign + clock.removeprefix("0")
    return f"{sign}{hours}:{clock[:7] if hours < 10 else clock[:5]}"  # less exact, to keep its width


def _gap(seconds: float) -> tuple[str, Role]:
    if seconds >= VERY_LONG_GAP_SECONDS:
        return f"+{format_duration(seconds)}", Role.ERROR
    return f"{seconds:+.3f}s", Role.WARNING if seconds >= LONG_GAP_SECONDS else Role.DIMMED
