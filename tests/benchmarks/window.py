"""The targets of the window, which `probe` drives in a process of its own."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

import numpy as np

from tests.benchmarks.logs import WORST_CASES, Logs, server_records
from tests.benchmarks.probe import LAST_WRITE, WRITTEN_AT
from tests.benchmarks.results import Result, UnavailableError, ratio

_WRITER_BYTES_A_SECOND = 50e6
_WRITER_SECONDS = 10


def warm_up(logs: Logs) -> None:
    _findings("probe", "fully_shown", logs.flattened()[0])


def start(logs: Logs, rounds: int) -> Iterator[Result]:
    """From starting the process to text on screen."""
    for path in (logs.flattened()[0], logs.plain("ci"), logs.tenfold("ci")):
        runs = (("probe", "first_paint", path), ("probe", "first_view", path), ("empty_window",))
        bare, styled, empty = np.min([[_seconds_to(*run) for run in runs] for _ in range(rounds)], axis=0)
        yield ratio(f"first text, {path.name}", bare, empty, "empty window", 2)
        yield ratio("  the view, with steps and problems", styled, empty, "empty window")
    for path in logs.flattened():
        seconds = min(_seconds_to("probe", "fully_shown", path) for _ in range(rounds))
        yield Result(f"fully shown, {path.name}", seconds, "s", 1)


def frames(logs: Logs, _rounds: int) -> Iterator[Result]:
    """Scroll while the log is indexed, and then again."""
    for path in (logs.tenfold("ci"), logs.plain("server")):
        found = _findings("probe", "frames", path)
        busy, idle = np.array(found["busy"]), np.median(np.array(found["idle"])[:, 0])
        yield ratio(f"99th percentile frame, {path.name}", np.percentile(busy[:, 0], 99), idle, "idle frame", 3)
        yield ratio("  with its wait for other work", np.percentile(busy.sum(axis=1), 99), idle, "idle frame")


def memory(logs: Logs, _rounds: int) -> Iterator[Result]:
    """The peak resident size of the window."""
    if sys.platform != "linux":
        raise UnavailableError("the peak is read from Linux's /proc")
    for kind, options in (("ci", ()), ("server", ()), ("server", ("-e", "."))):
        small, large = (
            _findings("probe", "peak_megabytes", *options, path) for path in (logs.plain(kind), logs.tenfold(kind))
        )
        yield Result(f"ten times {kind}{', a filter that matches all' * bool(options)}", large, "MB", 200)
        yield Result("  more than for the log once", large - small, "MB", 40)


def worst(logs: Logs, _rounds: int) -> Iterator[Result]:
    """The peak resident size of the window under a memory cap, on logs that hold nothing but one thing."""
    if sys.platform != "linux":
        raise UnavailableError("the peak is read from Linux's /proc")
    for kind in WORST_CASES:
        path, started = logs.worst_case(kind), time.monotonic()
        peak = _findings("probe", "capped_peak_megabytes", "--binary", path)
        yield Result(f"only {kind}", peak, "MB", 200, f"{time.monotonic() - started:.0f} s")


def follow(logs: Logs, _rounds: int) -> Iterator[Result]:
    """Follow a log that another process writes."""
    pick = random.Random(7)
    delays = _delays(logs, ((pick.uniform(0.01, 0.1), b"") for _ in range(200)))
    yield Result("append to screen, 95th percentile", np.percentile(delays, 95) * 1000, "ms", 100)
    records = server_records()
    burst = b"".join(next(records) for _ in range(5))
    gap = len(burst) / _WRITER_BYTES_A_SECOND
    delays = _delays(logs, [(gap, burst)] * round(_WRITER_SECONDS / gap))
    yield Result(f"behind a writer, after {_WRITER_SECONDS} s at 50 MB/s", delays[-1], "s", 0.5)
    yield Result("idle", _findings("probe", "idle_share", "--follow", logs.plain("ci")) * 100, "% of a core", 1)


def _delays(logs: Logs, writes: Iterable[tuple[float, bytes]]) -> list[float]:
    """Each write is a pause and some lines, after which goes a line that tells the time."""
    with tempfile.TemporaryDirectory(dir=logs.folder) as folder, Path(folder, "live.log").open("wb", 0) as log:
        log.write(next(server_records()))
        with _child("probe", "delays", "--follow", log.name) as output:
            output.readline()
            due = time.monotonic()
            for pause, lines in [*writes, (0.0, LAST_WRITE.encode())]:
                due += pause
                time.sleep(max(0.0, due - time.monotonic()))
                log.write(lines + f"{WRITTEN_AT}{time.monotonic()}\n".encode())
            return json.loads(output.readline())


def _seconds_to(*arguments: str | Path) -> float:
    started = time.monotonic()
    return _findings(*arguments) - started


def _findings(*arguments: str | Path):
    with _child(*arguments) as output:
        return json.loads(output.readline())


@contextmanager
def _child(module: str, *arguments: str | Path) -> Iterator[IO[bytes]]:
    """Gives its output."""
    has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    environment = {**({} if has_display else {"QT_QPA_PLATFORM": "offscreen"}), **os.environ}
    command = [sys.executable, "-m", f"tests.benchmarks.{module}", *arguments]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=environment) as process:
        try:
            yield process.stdout
        except BaseException:
            process.kill()
            raise
