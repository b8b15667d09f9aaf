"""Decide from the start of a log how its records are written."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile
from typing import Any, NamedTuple

from viewer.formats.fields import PAIR, Fields, as_text, field_at, flattened, json_object, pairs_in
from viewer.formats.inference import any_stamp_layout, infer_layout
from viewer.formats.layouts import HEADER_REACH, Layout, Level, Reading, Syntax
from viewer.formats.time_format import TimeFormat, decide_time_format
from viewer.text.patterns import compiled
from viewer.text.timestamps import STAMP_REACH, STAMP_SIGN, match_moment, read_moment

# A line like this goes on from the one before: it is blank, indented, or part of a stack trace.
CONTINUATION = (
    r'$|\s|#\d+ |Caused by: |Traceback |[\w.$]+(Error|Exception)\b|\[(stacktrace|previous)|"?[}\]]'
    r"|Stack trace:|[\w./-]+\.[\w.()*]+$|During handling of |The above exception "
)
PADDING = "\0"  # stands before a record where a crash, or a rotation by copying, has left a hole in the file
_SAMPLE_LINES = 200
_MOST = 0.6  # of the lines that are no continuation
_MOST_LAYOUTS = 6


class RecordFormat(NamedTuple):
    """How one log writes its records. It is small, and can be sent to another process."""

    # Each is tried on what those before have left: the message of a wrapper, and any line that did not fit.
    layouts: tuple[Layout, ...] = (any_stamp_layout(has_levels=False),)
    time: TimeFormat = TimeFormat()
    has_times: bool = False
    is_server_log: bool = False  # its records have levels of their own
    needs_header: bool = False  # a line of no layout goes on from the line before, whatever it looks like
    field_names: tuple[str, ...] = ()
    notices: tuple[str, ...] = ()

    @property
    def is_structured(self) -> bool:
        return any(layout.is_structured or layout.syntax is Syntax.JSON for layout in self.layouts)

    @property
    def title(self) -> str:
        return ", ".join(dict.fromkeys(layout.title for layout in self.layouts if layout.title))

    @property
    def own_keys(self) -> list[str]:
        """What its records call their time, level and message."""
        return [key for each in self.layouts for key in (*each.time_keys, *each.level_keys[:1], *each.message_keys)]

    def read(self, text: str) -> Reading:
        """One line, with all its fields."""
        reading = self.read_header(text, with_fields=True)
        if reading.is_keyed:
            return reading
        pairs = {name: value for name, value in pairs_in(reading.message).items() if name not in reading.fields}
        return reading._replace(fields=reading.fields | pairs) if pairs else reading

    def read_header(self, text: str, with_fields: bool = False) -> Reading:
        """The outermost time counts, and the innermost level."""
        time, level, fields, is_structured = None, Level.NONE, Fields(), False
        text = text.lstrip(PADDING)
        for layout in self.layouts:
            if reading := layout.read(text, with_fields):
                time, text, fields = time or reading.time, reading.message, fields | reading.fields
                level = level if reading.level is Level.NONE else reading.level
                is_structured |= layout.syntax in (Syntax.JSON, Syntax.LOGFMT)
                if not layout.is_wrapper:
                    return Reading(
                        time, level, text, fields, is_structured, has_header=True, is_keyed=layout.is_structured
                    )
        return Reading(time, level, text, fields, is_structured)

    def starts_record(self, text: str) -> bool:
        return self.is_start(self.read_header(text))

    def continuation(self, texts: Iterable[str]) -> list[str]:
        """The first of these lines that continue a record, less their wrappers."""
        return [each.message for each in takewhile(lambda each: not self.is_start(each), map(self.read_header, texts))]

    def is_start(self, reading: Reading) -> bool:
        if reading.has_header or self.needs_header:
            return reading.has_header
        return reading.message[:1] > " " and not compiled(CONTINUATION).match(reading.message[:200])


class _Fit(NamedTuple):
    """A layout, made for a log, and what it makes of the sample."""

    layout: Layout
    readings: list[Reading | None]
    size: int  # how many lines it reads in full
    has_levels: bool


def detect_layouts(head: list[str], layouts: Sequence[Layout], is_build: bool = False) -> RecordFormat:
    """All that opening a log needs: `described` adds the rest. Of a build, only wrappers are looked for."""
    texts = [text.lstrip(PADDING) for text in (head[:_SAMPLE_LINES] if is_build else head)]
    wrappers, texts, has_times = _unwrap(texts, [layout for layout in layouts if layout.is_wrapper])
    sample = [] if is_build else _sample(texts)
    fits = _fit_all(sample, [layout for layout in layouts if not layout.is_wrapper], has_times)
    is_server_log = bool(fits) and sum(fit.size for fit in fits if fit.has_levels) >= _MOST * len(sample)
    chosen = [*wrappers, *(fit.layout for fit in fits)]
    if is_server_log or not has_times:
        chosen.append(any_stamp_layout(is_server_log))
    texts_read = sum(fit.size for fit in fits if not fit.layout.is_structured and not fit.layout.is_wrapper)
    needs_header = bool(fits) and not fits[0].layout.is_wrapper and texts_read >= _MOST * len(sample)
    return RecordFormat(tuple(chosen), is_server_log=is_server_log, needs_header=needs_header)


def described(format: RecordFormat, head: list[str], modified: float | None, zone: str | None) -> RecordFormat:
    """With its times and the names of its fields. `modified` is the time of the file, which gives stamps their year."""
    # The head may go on for long after its first lines, and into a day that shows the order of dates.
    texts = head[:_SAMPLE_LINES] + head[_SAMPLE_LINES:][-20:]
    if has_fields := format.is_server_log or len(format.layouts) > 1 or format.layouts[0].group_fields:
        readings = list(map(format.read, texts))
    else:
        readings = [format.read_header(text) for text in texts if STAMP_SIGN.search(text, 0, STAMP_REACH)]
    stamps = [reading.time for reading in readings if reading.time]
    is_w3c = any(layout.syntax is Syntax.COLUMNS for layout in format.layouts)  # which is in UTC
    time, doubt = decide_time_format(stamps, modified, zone or ("UTC" if is_w3c else None))
    named = (reading for reading in readings if has_fields and format.is_start(reading))
    names = Counter(name for reading in named for name, _ in flattened(reading.fields))
    return format._replace(
        time=time, has_times=bool(stamps), field_names=tuple(names)[:_SAMPLE_LINES], notices=(doubt,) if doubt else ()
    )


def _sample(texts: list[str]) -> list[str]:
    continues, is_padded = compiled(CONTINUATION).match, compiled(r" {1,3}(?:INFO|WARN)\b").match
    return [text for text in texts if not continues(text) or is_padded(text)][:_SAMPLE_LINES]


def _unwrap(texts: list[str], wrappers: list[Layout]) -> tuple[list[Layout], list[str], bool]:
    """The wrappers of these lines, what is inside them, and whether any has times."""
    chosen: list[Layout] = []
    has_times = False
    while len(chosen) < _MOST_LAYOUTS // 2:
        sample = [text for text in texts[:_SAMPLE_LINES] if text]
        wrapper = next((each for each in wrappers if _wraps(each, sample)), None)
        if not wrapper:
            break
        readings = [(text, wrapper.read(text, with_fields=False)) for text in texts[: 3 * _SAMPLE_LINES]]
        texts = [reading.message if reading else text for text, reading in readings]
        has_times |= any(reading and reading.time for _, reading in readings[:20])
        chosen.append(wrapper)
    return chosen, texts, has_times


def _wraps(wrapper: Layout, sample: list[str]) -> bool:
    readings = (wrapper.read(text, with_fields=False) for text in sample if wrapper.needs in text)
    count = sum(bool(each and (each.message or wrapper.syntax is Syntax.TEXT)) for each in readings)
    return count > 0 and count >= _MOST * len(sample)


def _fit_all(sample: list[str], layouts: list[Layout], has_times: bool) -> list[_Fit]:
    """The layout of most lines, then that of most of the rest, as several programs may write to one log."""
    fits: list[_Fit] = []
    texts = sample
    while texts and len(fits) < _MOST_LAYOUTS // 2:
        fit = _best_fit(texts, layouts, has_times)
        if not fit or fit.size < min(len(sample), max(2, len(sample) / (20 if fit.has_levels else 5))):
            break
        pairs = list(zip(texts, fit.readings, strict=True))
        if not fits and (inner := _inner_fit(fit, layouts)):
            fits.append(fit._replace(layout=fit.layout._replace(is_wrapper=True), size=fit.size - inner.size))
            fit = inner
        fits.append(fit)
        texts = [text for text, reading in pairs if not reading]
    return fits


def _inner_fit(outer: _Fit, layouts: list[Layout]) -> _Fit | None:
    """Syslog, or a bare stamp, may carry the records of another layout."""
    readings = [reading for reading in outer.readings if reading]
    if (
        outer.layout.is_users
        or outer.layout.is_structured
        or _share_with_level(readings) >= _MOST > _share_structured(readings)
    ):
        return None
    inner = _best_fit([reading.message for reading in readings], layouts, has_times=False)
    return inner if inner and inner.has_levels and inner.size >= _MOST * len(readings) else None


def _share_with_level(readings: list[Reading]) -> float:
    return sum(reading.level is not Level.NONE for reading in readings) / len(readings)


def _share_structured(readings: list[Reading]) -> float:
    return sum(reading.message.startswith('{"') for reading in readings) / len(readings)


def _best_fit(texts: list[str], layouts: list[Layout], has_times: bool) -> _Fit | None:
    best = None
    for fit in _fits(texts, layouts, has_times):
        # What is known by name is better read by name, though a few more lines may fit what is inferred.
        if fit.size > (best.size if best else 0) * (1.25 if fit.layout.syntax is Syntax.INFERRED else 1):
            best = fit
        if best and best.size == len(texts):
            break
    return best


def _fits(texts: list[str], layouts: list[Layout], has_times: bool) -> Iterator[_Fit]:
    objects = [fields for fields in map(json_object, texts) if fields]
    joined = "\n".join(texts)
    for layout in layouts:
        if layout.needs not in joined:
            continue
        if layout.syntax is Syntax.JSON:
            usual = max((each for each in layouts if each.syntax is Syntax.JSON), key=lambda each: len(each.time_keys))
            later = layouts[layouts.index(layout) + 1 :]
            made = _with_keys(layout, usual, objects, is_last=not any(each.syntax is Syntax.JSON for each in later))
        elif layout.syntax is Syntax.LOGFMT:
            is_pairs = compiled(rf"{PAIR} +[\w.@/#-]+=").match
            made = _with_keys(layout, layout, [pairs_in(text) for text in texts if is_pairs(text)], is_last=True)
        elif layout.syntax is Syntax.COLUMNS:
            made = _with_columns(layout, joined)
        else:
            made = infer_layout(layout, texts) if layout.syntax is Syntax.INFERRED else layout
        if made:
            yield _measure(made, texts, has_times)


def _measure(layout: Layout, texts: list[str], has_times: bool) -> _Fit:
    readings = [layout.read(text, with_fields=False) for text in texts]
    found = [(text, reading) for text, reading in zip(texts, readings, strict=True) if reading]
    if layout.syntax is Syntax.INFERRED:
        leveled = sum(reading.level is not Level.NONE and bool(has_times or reading.time) for _, reading in found)
        has_levels = bool(found) and leveled >= _MOST * len(found)
        return _Fit(layout, readings, leveled if has_levels else len(found), has_levels)
    if layout.syntax is Syntax.COLUMNS:
        return _Fit(layout, readings, len(found) + sum(text.startswith("#") for text in texts), True)
    if layout.then:
        found = [
            each
            for each in found
            if (match := layout.expression.match(each[0], 0, HEADER_REACH)) and match["_whole"] is not None
        ]
    if layout.syntax is Syntax.TEXT:
        return _Fit(layout, readings, len(found), "level" in layout.expression.groupindex)
    return _Fit(
        layout,
        readings,
        len(found),
        layout.syntax is Syntax.JSON or any(each.level is not Level.NONE for _, each in found),
    )


def _with_keys(layout: Layout, usual: Layout, records: list[Fields], is_last: bool) -> Layout | None:
    """The layout with only the keys that these records use. The last of its syntax takes records without a level."""
    if not records:
        return None

    def values(key: str) -> list[Any]:
        return [value for fields in records if (value := field_at(fields, key)) is not None]

    def is_mostly(key: str, test: Any) -> bool:
        found = values(key)[:20]
        return bool(found) and 2 * sum(map(test, found)) > len(found)

    def is_level(value: Any) -> bool:
        is_out_of_scale = layout.scale == "pino" and type(value) is int and not 10 <= value <= 60
        return layout.level_of(value) is not Level.NONE and not is_out_of_scale

    level_keys = [
        key for key in layout.level_keys if is_mostly(key, is_level) or (key in _SURE_LEVEL_KEYS and values(key))
    ]
    if not level_keys and not layout.is_users:
        if not is_last:
            return None
        layout = layout._replace(title=usual.title, scale=usual.scale)
        level_keys = [key for key in usual.level_keys if key not in ("status", "type", "s", "L")]  # a rare one may come
    time_keys = [key for key in layout.time_keys or usual.time_keys if is_mostly(key, _is_time)]
    if not time_keys:
        names = dict.fromkeys(name for fields in records[:5] for name, _ in flattened(fields))
        likeliest = sorted(names, key=lambda name: (not re.search("(?i)time|date|ts", name), name.count(".")))
        time_keys = [
            name for name in likeliest[:50] if is_mostly(name, _is_time) and 2 * len(values(name)) > len(records)
        ][:1]
    message_keys = [key for key in layout.message_keys or usual.message_keys if is_mostly(key, _is_message)]
    if layout.is_users:
        return layout._replace(
            time_keys=layout.time_keys or tuple(time_keys), message_keys=layout.message_keys or tuple(message_keys)
        )
    return layout._replace(time_keys=tuple(time_keys), level_keys=tuple(level_keys), message_keys=tuple(message_keys))


_SURE_LEVEL_KEYS = ("Action",)


def _is_time(value: Any) -> bool:
    match = match_moment(as_text(value)) if isinstance(value, str | int | float) else None
    return bool(
        match and not match["_elapsed"] and read_moment(match) and (not match["_epoch"] or "1" < match[0] < "21")
    )


def _is_message(value: Any) -> bool:
    return isinstance(value, str | list)


def _with_columns(layout: Layout, text: str) -> Layout | None:
    """The W3C's format, in which a line names the columns."""
    header = re.search(r"^#Fields: +(.+)", text, re.MULTILINE)
    if not header:
        return None
    columns, patterns = header[1].split()[:100], []
    names = [re.sub(r"[^A-Za-z0-9]+", "_", column).strip("_") for column in columns]
    for place, name in enumerate(names):
        is_named = name.isidentifier() and name not in ("date", "time", "level", "message", *names[:place])
        pattern = rf"(?P<{name}>\S++)" if is_named else r"\S++"
        wrapping = {"sc_status": "level", "cs_uri_stem": "message"}.get(name) if is_named else None
        patterns.append(f"(?P<{wrapping}>{pattern})" if wrapping else pattern)
    if names[:2] == ["date", "time"]:
        return layout._replace(pattern=r"(?P<time>\d\S++\s\S++)", then="".join(rf"\s{each}" for each in patterns[2:]))
    return layout._replace(pattern="(?!#)" + r"\s".join(patterns))
