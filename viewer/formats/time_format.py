"""What a log's stamps leave unsaid: which number is the day, the year, and the zone."""

import re
import time
from collections.abc import Sequence
from datetime import datetime, timedelta, timezone, tzinfo
from typing import NamedTuple

from viewer.errors import SteplogError
from viewer.text.controls import defuse
from viewer.text.timestamps import DAY, SECOND, DateOrder, Day, match_moment, read_day, read_moment, zone_seconds

EPOCH_START = datetime(1970, 1, 1)
_LONGEST_OFFSET = 18 * 3600
_LEEWAY = 2 * DAY  # between a stamp and the file's own time, for zones and wrong clocks
_DISORDER = 14 * DAY  # how far a line may lie before the first, and not be taken for one of the next year


class ZoneError(SteplogError):
    """No zone has that name."""


class Time(NamedTuple):
    utc: int  # microseconds since 1970; since midnight or the start where the stamp has no date
    offset: int  # seconds by which the clock as written is ahead
    repeat: int = 0  # in the hour that comes twice in autumn: how many seconds later the second time is

    @property
    def datetime(self) -> datetime:
        """On the log's own clock."""
        return as_datetime(self.utc + self.offset * SECOND).replace(tzinfo=timezone(timedelta(seconds=self.offset)))

    def isoformat(self) -> str:
        return self.datetime.isoformat()


class TimeFormat(NamedTuple):
    is_dated: bool = False
    has_year: bool = True
    order: DateOrder = DateOrder.MONTH_FIRST
    first_day: int = 0  # the midnight of the first stamp, from which stamps without a year go on
    zone: str | None = None  # of stamps that name none; None for this computer's
    shift: int = 0  # microseconds that are added to every time, for a clock that was wrong

    def read(self, text: str) -> Time | None:
        time = self._read(text)
        return time._replace(utc=time.utc + self.shift) if time and self.shift else time

    def _read(self, text: str) -> Time | None:
        match = match_moment(text)
        if not match or not (moment := read_moment(match, self.order)):
            return None
        if not moment.day:
            offset = zone_seconds(moment.zone) if moment.zone else 0
            return (
                None if self.is_dated or abs(offset) > _LONGEST_OFFSET else Time(moment.clock - offset * SECOND, offset)
            )
        written = self._midnight(moment.day) + moment.clock
        try:
            return self._place(written, moment.zone.strip(), moment.is_epoch)
        except (OverflowError, ValueError, OSError):  # the edge of the calendar, or of the system's
            return None

    def _midnight(self, day: Day) -> int:
        earliest = self.first_day - _DISORDER
        year = as_datetime(earliest).year
        return day.midnight(year) if day.midnight(year) >= earliest else day.midnight(year + 1)

    def _place(self, written: int, zone: str, is_epoch: bool) -> Time | None:
        own_zone = find_zone(self.zone) if self.zone else None
        clock = as_datetime(written)
        if is_epoch:
            return Time(written, _offset(datetime.fromtimestamp(written / SECOND, own_zone)) if own_zone else 0)
        if zone and not zone.isalpha():
            offset = zone_seconds(zone)
            return Time(written - offset * SECOND, offset) if abs(offset) <= _LONGEST_OFFSET else None
        if zone in ("Z", "UTC"):
            return Time(written, 0)
        readings = [clock.replace(tzinfo=own_zone, fold=fold) for fold in (0, 1)]
        first, second = readings if own_zone else (reading.astimezone() for reading in readings)
        if zone:  # CST and IST each mean several zones, of which the user's is the likeliest
            offset = next((_offset(each) for each in (first, second) if each.tzname() == zone), zone_seconds(zone))
            return Time(written - offset * SECOND, offset)
        is_skipped = first.replace(tzinfo=None) != clock  # in spring
        offset = _offset(second if is_skipped else first)
        return Time(written - offset * SECOND, offset, 0 if is_skipped else max(0, offset - _offset(second)))


def as_datetime(microseconds: int) -> datetime:
    return EPOCH_START + timedelta(microseconds=microseconds)


def find_zone(name: str) -> tzinfo:
    """The zone of a name such as `Europe/Berlin`, `UTC`, `PDT` or `+02:00`."""
    import zoneinfo  # most logs are read without it

    try:
        if re.fullmatch(r"(?:UTC|GMT)?[+-]\d\d?(?::?\d\d)?", name):
            return timezone(timedelta(seconds=zone_seconds(name)))
        try:
            return zoneinfo.ZoneInfo(name)
        except (KeyError, OSError):
            return timezone(timedelta(seconds=zone_seconds(name.upper())))
    except (KeyError, ValueError):
        raise ZoneError(f"'{defuse(name[:60])}' is not a zone: write it as Europe/Berlin, UTC or +02:00") from None


def decide_time_format(stamps: Sequence[str], modified: float | None, zone: str | None) -> tuple[TimeFormat, str]:
    """The format of a log with these first stamps, and what the user should know if that is a guess."""
    if zone:
        find_zone(zone)
    now = int(time.time() if modified is None else modified) * SECOND
    matches = [match for match in map(match_moment, stamps) if match and read_moment(match)]
    dated = [match for match in matches if match["_date"] or match["_epoch"]]
    if not dated or 2 * len(dated) < len(matches):
        return TimeFormat(first_day=now - 300 * DAY, zone=zone), ""
    order, doubt = _date_order(list(dict.fromkeys(match["_date"] for match in dated if match["_date"])), now)
    days = [moment.day for match in dated[:1] if (moment := read_moment(match, order)) and moment.day]
    return TimeFormat(True, bool(days[0].year), order, _latest_midnight(days[0], now), zone), doubt


def _latest_midnight(day: Day, now: int) -> int:
    """Of a day without a year, the last one before `now`."""
    year = as_datetime(now + _LEEWAY).year
    return day.midnight(year) if day.midnight(year) <= now + _LEEWAY else day.midnight(year - 1)


def _date_order(dates: list[str], now: int) -> tuple[DateOrder, str]:
    """The order in which most dates exist, lie closest together, and fit the time of the file."""
    if not dates:
        return DateOrder.MONTH_FIRST, ""
    is_dotted = dates[0].count(".") == 2  # which no country writes with the month first
    orders = sorted(DateOrder, key=lambda order: is_dotted and order is not DateOrder.DAY_FIRST)
    days = {order: [day for text in dates if (day := read_day(text, order))] for order in orders}

    def strangeness(order: DateOrder) -> tuple[int, ...]:
        if not days[order]:
            return (1,)
        midnights = [_latest_midnight(day, now) for day in days[order]]
        age = now + _LEEWAY - max(midnights)
        spread = (max(midnights) - min(midnights)) // (20 * DAY)
        return -len(midnights), spread, age < 0, age > 2 * _LEEWAY, abs(age) // (730 * DAY)

    best = min(orders, key=strangeness)
    rivals = [order for order in orders if strangeness(order) == strangeness(best) and days[order] != days[best]]
    if is_dotted or not rivals:
        return best, ""
    return best, f"the start of the log does not show the order of a date such as {dates[0]}: it is read {best}"


def _offset(moment: datetime) -> int:
    return int((moment.utcoffset() or timedelta()).total_seconds())
