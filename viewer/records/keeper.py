"""Give each snapshot of a growing log its records."""

from viewer.formats.profile import Formats, Profile
from viewer.formats.record_format import RecordFormat, described, detect_layouts
from viewer.formats.time_format import find_zone
from viewer.index import Limits, Lines
from viewer.records.records import LogRecords, Severities
from viewer.source import Source

_HEAD_BYTES = Limits().head_bytes


class RecordKeeper:
    """Decides one log's record format when it is first asked for, and keeps what earlier snapshots worked out."""

    def __init__(self, source: Source | None = None, zone: str | None = None, use_pool: bool = False) -> None:
        """`zone` is that of stamps which name none. Raises `ZoneError`."""
        self.set_clock(zone)
        self._source = source
        self._use_pool = use_pool
        self._decided: tuple[object, RecordFormat] | None = None  # with the head that it is for
        self._last: LogRecords | None = None

    def set_clock(self, zone: str | None, shift: int = 0) -> None:
        """`shift` corrects every time by so many microseconds. Raises `ZoneError`."""
        if zone:
            find_zone(zone)
        self.clock = zone, shift

    def records(
        self,
        lines: Lines,
        problems: Severities | None = None,
        profile: Profile | None = None,
        formats: Formats | None = None,
    ) -> LogRecords:
        """A log that was read for its lines alone has no `problems` or `profile`, but `formats`. Safe on any thread."""
        key, decided = (lines.generation, min(lines.end, _HEAD_BYTES), self.clock), self._decided
        if not decided or decided[0] != key:
            self._decided = decided = key, self._decide(lines, profile, formats)
        pooled = self._source if self._use_pool else None
        self._last = records = LogRecords(lines, decided[1], self._last, problems, pooled)
        return records

    def _decide(self, lines: Lines, profile: Profile | None, formats: Formats | None) -> RecordFormat:
        head = list(lines.texts(0, lines.line_at(_HEAD_BYTES) + 1))
        profile = profile or (formats or Formats()).profile(head)
        layouts = profile.records or detect_layouts(head, profile.formats.rules.layouts, is_build=True)
        place = self._source.locate(0, 1) if self._source else None
        zone, shift = self.clock
        format = described(layouts, head, place.status.st_mtime if place else None, zone)
        return format._replace(time=format.time._replace(shift=shift))
