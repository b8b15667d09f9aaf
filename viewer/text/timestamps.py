"""Read the time at the start of a line."""

import re
from datetime import date
from typing import NamedTuple

_EPOCH_DAY = date(1970, 1, 1).toordinal()
_STAMP = re.compile(
    r"(?:[^\t]{1,200}\t[^\t]{1,200}\t)??"
    r"(?P<stamp>\[?(?:(?P<year>\d{4})-(?P<month>\d\d)-(?P<day>\d\d)[T ])?"
    r"(?P<hour>\d\d):(?P<minute>\d\d):(?P<second>\d\d(?:[.,]\d{1,9})?)(?P<zone>Z|[+-]\d\d:?\d\d)?\]? ?)"
)


class Stamp(NamedTuple):
    start: int  # the columns to cut to hide it: brackets and one space after it included
    end: int
    seconds: float  # since 1970, taken as UTC where no zone is given; since midnight or the start where undated
    is_dated: bool


def find_stamp(text: str) -> Stamp | None:
    match = _STAMP.match(text)
    if not match:
        return None
    seconds = int(match["hour"]) * 3600 + int(match["minute"]) * 60 + float(match["second"].replace(",", "."))
    if match["year"]:
        try:
            seconds += (
                date(int(match["year"]), int(match["month"]), int(match["day"])).toordinal() - _EPOCH_DAY
            ) * 86400
        except ValueError:
            return None
    if (zone := match["zone"]) and zone != "Z":
        seconds -= int(f"{zone[0]}1") * (int(zone[1:3]) * 3600 + int(zone[-2:]) * 60)
    return Stamp(*match.span("stamp"), seconds, bool(match["year"]))
