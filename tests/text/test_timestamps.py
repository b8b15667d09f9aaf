from datetime import UTC, datetime

import pytest

from viewer.text.timestamps import UNKNOWN_YEAR, find_stamp, stamp_seconds

MOMENT = datetime(2026, 3, 1, 10, 20, 30, tzinfo=UTC).timestamp()
WITHOUT_YEAR = datetime(UNKNOWN_YEAR, 3, 1, 10, 20, 30, tzinfo=UTC).timestamp()
CLOCK = 10 * 3600 + 20 * 60 + 30


def without_stamp(text):
    stamp = find_stamp(text)
    return text[: stamp.start] + text[stamp.end :]


@pytest.mark.parametrize(
    ("text", "seconds", "rest"),
    [
        ("2026-03-01T10:20:30.2500000Z   hello", MOMENT + 0.25, "  hello"),
        ("2026-03-01 10:20:30,500 INFO hello", MOMENT + 0.5, "INFO hello"),
        ("2026-03-01T12:20:30+02:00 hello", MOMENT, "hello"),
        ("2026-03-01 04:50:30 -0530 hello", MOMENT, "hello"),
        ("2026-03-01 10:20:30 UTC hello", MOMENT, "hello"),
        ("2026-03-01 10:20:30 -1234 left", MOMENT, "-1234 left"),
        ("[2026-03-01T10:20:30Z] hello", MOMENT, "hello"),
        ("[2026-03-01T10:20:30Z INFO app] hello", MOMENT, "[INFO app] hello"),
        ("2026-03-01T10:20:30.000000Z 01O hello", MOMENT, "hello"),
        ("2026-03-01T10:20:30.000000Z 0fE+hello", MOMENT, "hello"),
        ("build\tRun tests\t2026-03-01T10:20:30Z hello", MOMENT, "build\tRun tests\thello"),
        ("web-1   | 2026-03-01 10:20:30 hello", MOMENT, "web-1   | hello"),
        ("2026/03/01 10:20:30 [error] hello", MOMENT, "[error] hello"),
        ("03/01/2026 10:20:30 hello", MOMENT, "hello"),
        ("13/03/2026 10:20:30 hello", MOMENT + 12 * 86400, "hello"),
        ("01-Mar-2026 10:20:30.000 INFO hello", MOMENT, "INFO hello"),
        ("[Sun Mar 01 10:20:30.500000 2026] [core:error] hello", MOMENT + 0.5, "[core:error] hello"),
        ('192.0.2.1 - ann [01/Mar/2026:11:20:30 +0100] "GET /"', MOMENT, '192.0.2.1 - ann "GET /"'),
        ("INFO  2026-03-01 10:20:30 hello", MOMENT, "INFO  hello"),
        ("[WARN ] [2026-03-01 10:20:30] hello", MOMENT, "[WARN ] hello"),
        ("error: 2026/03/01 10:20:30 hello", MOMENT, "error: hello"),
        ("<34>1 2026-03-01T10:20:30Z host hello", MOMENT, "<34>1 host hello"),
        ("E20260301 10:20:30.500000 7 a.cc:1] hello", MOMENT + 0.5, "E7 a.cc:1] hello"),
        ('{"level":"info","time":"2026-03-01T10:20:30Z","msg":"hello"}', MOMENT, '{"level":"info","msg":"hello"}'),
        ('{"ts": 1772360430.5, "msg": "hello"}', MOMENT + 0.5, '{"msg": "hello"}'),
        ('api | {"time":1772360430250,"msg":"hello"}', MOMENT + 0.25, 'api | {"msg":"hello"}'),
        ('time="2026-03-01T10:20:30Z" msg=hello', MOMENT, "msg=hello"),
        ('level=info msg="a b" ts=2026-03-01T10:20:30Z n=1', MOMENT, 'level=info msg="a b" n=1'),
        ("1772360430.500 hello", MOMENT + 0.5, "hello"),
        ("[1772360430] hello", MOMENT, "hello"),
    ],
)
def test_dated_stamps(text, seconds, rest):
    stamp = find_stamp(text)
    assert (stamp.seconds, stamp.is_dated, stamp.has_year, without_stamp(text)) == (seconds, True, True, rest)


@pytest.mark.parametrize("text", ["Mar  1 10:20:30 host cron[1]: hello", "I0301 10:20:30.000000 7 a.go:1] hello"])
def test_stamps_without_a_year(text):
    stamp = find_stamp(text)
    assert (stamp.seconds, stamp.is_dated, stamp.has_year) == (WITHOUT_YEAR, True, False)


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("10:20:30 hello", CLOCK),
        ("[10:20:30] hello", CLOCK),
        ("[10:20:30]W: hello", CLOCK),
        ("[10:20:30] :\thello", CLOCK),
        ("[   12s] hello", 12),
        ("[    3.250000] hello", 3.25),
    ],
)
def test_undated_stamps(text, seconds):
    stamp = find_stamp(text)
    assert (stamp.seconds, stamp.is_dated, without_stamp(text)) == (seconds, False, "hello")


@pytest.mark.parametrize(
    "text",
    [
        "",
        "built at 2026-03-01 10:20:30",
        "2026-13-01 10:20:30 no such month",
        "10:20:301",
        "[12/340] Building",
        "[ 12%] Building",
        "17723604301 bytes",
        "1772360430abcdef",
        '{"time": 12.5}',
        "{" + " " * 600 + '"time":"2026-03-01T10:20:30Z"}',
    ],
)
def test_other_lines_have_none(text):
    assert find_stamp(text) is None


def test_the_zone_gives_back_the_time_as_written():
    stamp = find_stamp("2026-03-01T10:20:30-05:00")
    assert stamp.seconds + stamp.zone_seconds == MOMENT


@pytest.mark.parametrize(
    ("text", "seconds"),
    [
        ("2026-03-01T10:20:30.2500009Z hello", MOMENT + 0.25),
        ("2026-03-01T10:21:00.0000000Z the next minute", MOMENT + 30),
        ("2026-13-01T10:20:30.2500000Z no such month", None),
        ("[10:20:30] another form", CLOCK),
        ("00:00:00 midnight", 0),
        ("hello", None),
    ],
)
def test_the_seconds_alone(text, seconds):
    assert stamp_seconds(text) == seconds
