"""The times of a histogram's bars, in words."""

from collections.abc import Iterator, Sequence
from datetime import datetime, timedelta
from typing import NamedTuple

from viewer.query.histogram import ROUND_SECONDS, Bar

_DAY_SECONDS = 86400


class BarTimes(NamedTuple):
    """How a log's times are to be written."""

    is_dated: bool
    has_one_clock: bool  # or else a time has to name its zone

    def period(self, first: Bar, last: Bar) -> tuple[str, str]:
        """The `since` and `until` that keep just these bars."""
        end = last.start.datetime
        end += min(timedelta(seconds=last.seconds - 1), datetime.max - end.replace(tzinfo=None))
        return self._bound(first.start.datetime, first.seconds), self._bound(end, last.seconds)

    def labels(self, bars: Sequence[Bar], spacing: int) -> Iterator[tuple[int, str]]:
        """For the first bar, and for those on round times that are at least `spacing` bars apart."""
        seconds, day = bars[0].seconds, None
        fitting = (each for each in ROUND_SECONDS if each >= seconds * spacing and not each % seconds)
        step = next(fitting, seconds * spacing)
        for number, bar in enumerate(bars):
            moment = bar.start.datetime
            if not number or not (int(moment.timestamp()) + bar.start.offset) % step:
                clock = "" if step >= _DAY_SECONDS else "%H:%M" if step >= 60 else "%H:%M:%S"
                date = "%Y-%m-%d" if self.is_dated and moment.date() != day else ""
                day = moment.date()
                yield number, moment.strftime(f"{date} {clock}".strip() or "%H:%M")

    def _bound(self, moment: datetime, seconds: int) -> str:
        written = moment if not self.has_one_clock else moment.replace(tzinfo=None)
        text = written.isoformat(" ", "seconds" if seconds < 60 else "minutes")
        return text if self.is_dated else text.partition(" ")[2]
