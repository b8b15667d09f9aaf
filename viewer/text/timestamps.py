"""Read the time at the start of a line, or just behind what commonly goes in front of it."""

import re
from datetime import date, datetime
from functools import lru_cache
from typing import NamedTuple

from viewer.text.patterns import compiled

STAMP_REACH = 500  # no stamp ends after this column
UNKNOWN_YEAR = 1972  # stands in where a stamp names none: a leap year, so that every day exists

_EPOCH_DAY = date(1970, 1, 1).toordinal()
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_MONTH = f"(?:{'|'.join(_MONTHS)})"
_LEVEL = r"(?i:trace|debug|info|notice|warn|warning|error|fatal|severe|critical)"

_DATES = (
    r"\d{4}[-/]\d\d[-/]\d\d",
    r"\d\d/\d\d/\d{4}",
    rf"\d\d[-/ ]{_MONTH}[-/ ]\d{{4}}",  # access logs, Tomcat
    rf"(?:[A-Z][a-z]{{2}} )?{_MONTH} [ \d]?\d",  # syslog, Apache's error log
    r"(?<=[IWEF])(?:\d{4}){1,2}",  # glog
)
_MOMENT = (
    rf"(?:(?P<date>{'|'.join(_DATES)})[T :])?"
    r"(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d)(?>[.,](?P<fraction>\d+)|)(?!\d)"
    r"(?: (?P<year>\d{4})(?=\]))?"
    r"(?P<zone>Z|[+-]\d\d:?\d\d| [+-][01]\d:?[034][05]\b| UTC\b)?"
)
_EPOCH = r"(?P<epoch>1\d{9})(?P<epoch_fraction>\.\d+|(?:\d{3}){0,3})(?=[\s\],}\"]|$)"
_ELAPSED = r"(?<=\[) *(?P<elapsed>\d{1,9}(?=s\])|\d{1,9}\.\d{6}(?=\]))s?"  # Open Build Service, dmesg
_KEY = r"(?:@?timestamp|time|ts|t|asctime|datetime|date)"

# What runners put in front of a line, and then what the line itself may have before its stamp.
_RUNNER = r"(?:[^\t]{1,200}+\t[^\t]{1,200}+\t|[\w.-]{1,80}+ {1,80}+\| )??"  # `gh`, Docker Compose
_LEADS = (
    r"\[",
    r"[IWEF](?=\d{4})",  # glog
    rf"\[?{_LEVEL} *[\]:]? *\[??",
    r"<\d{1,3}>(?:1 )?",  # syslog, as it is sent
    r"[\w.:-]++ - \S++ (?=\[)",  # access logs
)
_AFTER = r"(?: [0-9a-f]{2}[OE][ +]|(?<=\])[ A-Za-z]?:[ \t]| )?"  # GitLab's stream, TeamCity's flag
_PLAIN = (
    rf"(?a){_RUNNER}(?:{'|'.join(_LEADS)})??"
    rf"(?P<stamp>(?P<open>\[)?(?:{_MOMENT}|{_EPOCH}|{_ELAPSED})(?(open)\]){_AFTER})"
)
_KEYED = (  # JSON and logfmt
    rf"(?a){_RUNNER}(?:\{{.*?|(?:[\w.]++=(?:\"[^\"]*+\"|\S*+) )*?)"
    rf"(?P<stamp>(?:\"{_KEY}\": ?|{_KEY}=)\"?(?:{_MOMENT}|{_EPOCH})\"?,? ?)"
)
# The stamp of GitHub and Azure, which is so common that it has a way of its own, five times as fast.
_RUNNER_STAMP = re.compile(r"(\d{4}-\d\d-\d\dT\d\d:\d\d):(\d\d\.\d{6})\dZ (?![0-9a-f]{2}[OE][ +])", re.ASCII)


class Stamp(NamedTuple):
    start: int  # the columns to cut to hide it: brackets or key, and one space after it, included
    end: int
    seconds: float  # since 1970, taken as UTC where no zone is given; since midnight or the start where undated
    is_dated: bool
    has_year: bool = True  # or else its date is in `UNKNOWN_YEAR`
    zone_seconds: int = 0  # add these to `seconds` for the time as it is written


def stamp_seconds(text: str) -> float | None:
    """The `seconds` of `find_stamp`, several times as fast for the stamp of GitHub and Azure."""
    if runner := _runner_stamp(text):
        return runner[1]
    stamp = find_stamp(text)
    return stamp.seconds if stamp else None


def find_stamp(text: str) -> Stamp | None:
    if runner := _runner_stamp(text):
        return Stamp(0, *runner, is_dated=True)
    match = compiled(_PLAIN).match(text, 0, STAMP_REACH) or compiled(_KEYED).match(text, 0, STAMP_REACH)
    if not match:
        return None
    start, end = match.span("stamp")
    if match["epoch"]:
        return Stamp(start, end, int(match["epoch"]) + _fraction(match["epoch_fraction"].lstrip(".")), True)
    if not match["hour"]:
        return Stamp(start, end, float(match["elapsed"]), False)
    day, year, hour, minute, second, fraction, zone = match.group(
        "date", "year", "hour", "minute", "second", "fraction", "zone"
    )
    try:
        midnight, has_year = _midnight(day, year) if day else (0, True)
    except ValueError:
        return None
    offset = zone_seconds(zone) if zone else 0
    seconds = midnight + int(hour) * 3600 + int(minute) * 60 + int(second) - offset
    return Stamp(start, end, seconds + _fraction(fraction), bool(day), has_year, offset)


def zone_seconds(zone: str) -> int:
    """How far `Z`, `UTC`, `+02`, `+0200` or `+02:00` is ahead of UTC."""
    zone = zone.strip().replace(":", "")
    if zone in ("Z", "UTC"):
        return 0
    return int(f"{zone[0]}1") * (int(zone[1:3]) * 3600 + int(zone[3:] or 0) * 60)


def _runner_stamp(text: str) -> tuple[int, float] | None:
    """Its end, and its seconds."""
    if (match := _RUNNER_STAMP.match(text)) and (on_the_minute := _start_of_minute(match[1])) is not None:
        return match.end(), on_the_minute + float(match[2])
    return None


@lru_cache(maxsize=1)
def _start_of_minute(text: str) -> float | None:
    try:
        return datetime.fromisoformat(f"{text}Z").timestamp()
    except ValueError:
        return None


def _fraction(digits: str | None) -> float:
    """To the microsecond, which is all that a float this large can hold."""
    return float(f"0.{digits[:6]}") if digits else 0.0


@lru_cache(maxsize=256)
def _midnight(text: str, late_year: str | None) -> tuple[int, bool]:
    """The start of a day in seconds since 1970, and whether its year is known."""
    numbers = re.findall(r"\d+", text)
    if name := re.search(_MONTH, text):
        year, month, day = numbers[1] if len(numbers) > 1 else late_year, _MONTHS.index(name[0]) + 1, numbers[0]
    elif len(numbers) == 1:
        year, month, day = text[:-4], int(text[-4:-2]), text[-2:]
    elif len(numbers[0]) == 4:
        year, month, day = numbers[0], int(numbers[1]), numbers[2]
    else:  # the month comes first, unless it cannot
        first, second, year = numbers
        month, day = (int(first), second) if int(first) <= 12 else (int(second), first)
    return (date(int(year or UNKNOWN_YEAR), month, int(day)).toordinal() - _EPOCH_DAY) * 86400, bool(year)
