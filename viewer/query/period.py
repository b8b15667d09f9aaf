"""Read `since` and `until`, and say whether a timestamp lies between them.

Both are inclusive to the unit that they name: `until 12:05` keeps 12:05:59. A time without a zone is compared with
the clock as the log wrote it. A clock without a date applies on every day.
"""

import re
from datetime import datetime, timedelta
from typing import NamedTuple

import numpy as np

from viewer.errors import SteplogError
from viewer.index.newlines import Positions
from viewer.query.patterns.bits import Mask
from viewer.text.controls import defuse
from viewer.text.timestamps import UNKNOWN_YEAR, Stamp, zone_seconds

SECOND = 1_000_000  # times here are whole microseconds
_DAY = 86400 * SECOND
_EPOCH = datetime(1970, 1, 1)
_TIME = re.compile(
    r"(?:(?P<year>\d{4})[-/](?P<month>\d\d?)[-/](?P<day>\d\d?)(?:[Tt]|\s+|$))?"
    r"(?:(?P<hour>\d\d?):(?P<minute>\d\d)(?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?"
    r"\s*(?P<zone>Z|UTC|[+-]\d\d(?::?\d\d)?)?)?",
    re.ASCII,
)


class TimeError(SteplogError):
    """`since` or `until` is not a time."""


class _Bound(NamedTuple):
    clock: int  # since midnight
    midnight: int | None  # since 1970
    midnight_without_year: int | None
    zone: int | None

    def distances(self, written: Positions, like: Stamp) -> Positions:
        """How far after the bound these times lie. They are as the log wrote them, in stamps of one kind."""
        if self.zone is not None:
            written = written + (self.zone - like.zone_seconds) * SECOND
        midnight = self.midnight if like.has_year else self.midnight_without_year
        return written % _DAY - self.clock if midnight is None or not like.is_dated else written - midnight - self.clock


class Period:
    def __init__(self, since: str | None, until: str | None) -> None:
        self._since = None if since is None else _parse(since, is_end=False)
        self._until = None if until is None else _parse(until, is_end=True)

    def holds(self, times: Positions, like: Stamp) -> Mask:
        """Which of `times`, read from stamps of the same kind and zone as `like`, are in the period."""
        written = times + like.zone_seconds * SECOND
        since, until = self._since, self._until
        has_begun = since.distances(written, like) >= 0 if since else np.ones(len(times), np.bool_)
        if until is None:
            return has_begun
        has_not_ended = until.distances(written, like) <= 0
        by_clock = since and (not like.is_dated or (since.midnight is None and until.midnight is None))
        spans_midnight = since and by_clock and since.clock > until.clock
        return has_begun | has_not_ended if spans_midnight else has_begun & has_not_ended


def _parse(text: str, is_end: bool) -> _Bound:
    found = _TIME.fullmatch(text.strip())
    try:
        if not found or not found[0]:
            raise ValueError("write it as 2026-03-01 14:30:05, 2026-03-01 or 14:30")
        hour, minute, second = (int(found[name] or 0) for name in ("hour", "minute", "second"))
        fraction = (found["fraction"] or "")[:6]
        clock = _microseconds(_EPOCH.replace(hour=hour, minute=minute, second=second)) + int(fraction.ljust(6, "0"))
        day = datetime(int(found["year"]), int(found["month"]), int(found["day"])) if found["year"] else None
    except ValueError as error:
        raise TimeError(f"'{defuse(text[:60])}' is not a time: {error}") from None
    if is_end:
        clock += (SECOND // 10 ** len(fraction) if found["second"] else 60 * SECOND if found["hour"] else _DAY) - 1
    zone = zone_seconds(found["zone"]) if found["zone"] else None
    if day is None:
        return _Bound(clock, None, None, zone)
    return _Bound(clock, _microseconds(day), _microseconds(day.replace(year=UNKNOWN_YEAR)), zone)


def _microseconds(moment: datetime) -> int:
    return (moment - _EPOCH) // timedelta(microseconds=1)
