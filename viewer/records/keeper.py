"""Give each snapshot of a growing log its records."""

from viewer.formats.layouts import shipped_layouts
from viewer.formats.profile import LogType, Profile
from viewer.formats.record_format import RecordFormat, detect_record_format
from viewer.formats.time_format import find_zone
from viewer.index import Limits, Lines
from viewer.index.block import SLICE_BYTES
from viewer.records.records import LogRecords, Severities
from viewer.source import Source

_HEAD_BYTES = Limits().head_bytes
_LONGEST_HEAD_LINE = 32 * SLICE_BYTES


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

    def records(self, lines: Lines, problems: Severities | None = None, profile: Profile | None = None) -> LogRecords:
        """Without `problems` and `profile`, the log has been read for its lines alone. Safe on any thread."""
        self._last = records = LogRecords(lines, self._format(lines, profile), self._last, problems)
        return records

    def _format(self, lines: Lines, profile: Profile | None) -> RecordFormat:
        key, decided = (lines.generation, min(lines.end, _HEAD_BYTES), self.clock), self._decided
        if not decided or decided[0] != key:
            head = [text[:_LONGEST_HEAD_LINE] for text in lines.texts(0, lines.line_at(_HEAD_BYTES) + 1)]
            place = self._source.locate(0, 1) if self._source else None
            format = detect_record_format(
                head,
                shipped_layouts(),
                is_build=bool(profile and profile.log_type is LogType.JOB),
                modified=place.status.st_mtime if place else None,
                zone=self.clock[0],
            )
            format = format._replace(time=format.time._replace(shift=self.clock[1]))
            self._decided = decided = key, format
        return decided[1]
