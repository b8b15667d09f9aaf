"""The targets of the window, which `probe` drives in a process of its own."""

import json
import os
import random
import select
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from tests.benchmarks.logs import WORST_CASES, Logs, server_records
from tests.benchmarks.probe import LAST_WRITE, WRITTEN_AT
from tests.benchmarks.questions import MERGED_BYTES
from tests.benchmarks.results import Result, UnavailableError, ratio
from tests.benchmarks.timing import best_seconds, family_megabytes, program

_WRITER_BYTES_A_SECOND = 50e6
_WRITER_SECONDS = 10
_LAUNCHES_IN_A_ROUND = 6


def warm_up(logs: Logs) -> None:
    _findings("launch", "fully_shown", logs.flattened()[0])


def start(logs: Logs, rounds: int) -> Iterator[Result]:
    """From starting the process to the finished window. A `github*.log` in the folder stands in for the small build."""
    small = next(logs.folder.glob("github*.log"), None) or logs.run_archive(1, 3_000_000)[0]
    large = logs.plain("ci")
    pair = ("empty_window",), ("launch", "fully_shown", small)
    times = np.array([[_seconds_to(*run) for run in pair] for _ in range(_LAUNCHES_IN_A_ROUND * rounds)])
    empty, shown = times.min(axis=0)
    yield ratio(f"finished window, {small.name}", shown, empty, "empty window", 3)
    # On a shared machine, the shorter job is the likelier to fall wholly into a quiet spell.
    yield Result("  the median of launches side by side", np.median(times[:, 1] / times[:, 0]), "x empty window", 3)
    runs = pair[1], ("launch", "fully_shown", large), ("launch", "first_view", large)
    count = program("wc", "-l", large)
    times = np.array([[*(_seconds_to(*run) for run in runs), *best_seconds(1, count)] for _ in range(rounds)])
    shown, all_shown, first_text, counted = times.min(axis=0)
    yield ratio(f"what {large.name} adds to that", all_shown - shown, counted, "wc -l", 7)
    yield ratio(f"first text, {large.name}", first_text, empty, "empty window")
    for path in logs.flattened():
        yield Result(f"finished window, {path.name}", *_best(rounds, ("launch", "fully_shown", path)), "s", 1)


def run_window(logs: Logs, rounds: int) -> Iterator[Result]:
    """The finished window on a run, beside that on one of its jobs."""
    for job_bytes, limit in ((500_000, 1.5), (5_000_000, None)):
        archive, _ = logs.run_archive(12, job_bytes)
        shown = ("launch", "fully_shown", archive)
        run, job = _best(rounds, shown, (*shown, "--member", "test (0).txt"))
        yield ratio(f"a dozen jobs of {job_bytes / 1e6:g} MB", run, job, "one job", limit)
    yield Result("1,000 jobs of 50 kB", _peak_megabytes("browse", logs.run_archive(1000, 50_000)[0]), "MB", 300)


def merge_window(logs: Logs, rounds: int) -> Iterator[Result]:
    """The finished window on four logs that interleave line by line."""
    paths = logs.interleaved(4, MERGED_BYTES)
    (lnav,) = best_seconds(rounds, program("lnav", "-n", "-q", *paths))
    ready, summed_up = _best(rounds, *(("launch", each, "--merge", *paths) for each in ("all_read", "fully_shown")))
    yield ratio("merged window, all lines and problems", ready, lnav, "lnav", 1)
    yield ratio("  with its summary", summed_up, lnav, "lnav")


def folded_frames(logs: Logs, _rounds: int) -> Iterator[Result]:
    """Scroll through a build with all its steps open, with repeats folded and without."""
    found = _findings("launch", "folded_frames", logs.builds_to_compare()[0])
    folded, unfolded = (np.percentile(np.array(found[name])[:, 0], 99) for name in ("folded", "unfolded"))
    yield ratio("99th percentile frame, repeats folded", folded, unfolded, "unfolded", 1.5)


def frames(logs: Logs, _rounds: int) -> Iterator[Result]:
    """Scroll while the log is indexed, and then again."""
    for path in (logs.tenfold("ci"), logs.plain("server")):
        found = _findings("launch", "frames", path)
        busy, idle = np.array(found["busy"]), np.median(np.array(found["idle"])[:, 0])
        yield ratio(f"99th percentile frame, {path.name}", np.percentile(busy[:, 0], 99), idle, "idle frame", 3)
        yield ratio("  with its wait for other work", np.percentile(busy.sum(axis=1), 99), idle, "idle frame")


def memory(logs: Logs, _rounds: int) -> Iterator[Result]:
    """The most that the window and its pool hold together (PSS)."""
    for kind, options in (("ci", ()), ("server", ()), ("server", ("-e", "."))):
        small, large = (_peak_megabytes("browse", *options, path) for path in (logs.plain(kind), logs.tenfold(kind)))
        yield Result(f"ten times {kind}{', a filter that matches all' * bool(options)}", large, "MB", 250)
        yield Result("  more than for the log once", large - small, "MB", 40)


def worst(logs: Logs, _rounds: int) -> Iterator[Result]:
    """The same under a memory cap, on logs that hold nothing but one thing."""
    for kind in WORST_CASES:
        path, started = logs.worst_case(kind), time.monotonic()
        peak = _peak_megabytes("browse_under_cap", "--binary", path)
        yield Result(f"only {kind}", peak, "MB", 250, f"{time.monotonic() - started:.0f} s")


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
    yield Result("idle", _findings("launch", "idle_share", "--follow", logs.plain("ci")) * 100, "% of a core", 1)


PARTS = (start, run_window, merge_window, frames, folded_frames, memory, worst, follow)


def _delays(logs: Logs, writes: Iterable[tuple[float, bytes]]) -> list[float]:
    """Each write is a pause and some lines, after which goes a line that tells the time."""
    with tempfile.TemporaryDirectory(dir=logs.folder) as folder, Path(folder, "live.log").open("wb", 0) as log:
        log.write(next(server_records()))
        with _child("launch", "delays", "--follow", log.name) as process:
            process.stdout.readline()
            due = time.monotonic()
            for pause, lines in [*writes, (0.0, LAST_WRITE.encode())]:
                due += pause
                time.sleep(max(0.0, due - time.monotonic()))
                log.write(lines + f"{WRITTEN_AT}{time.monotonic()}\n".encode())
            return json.loads(process.stdout.readline())


def _peak_megabytes(*arguments: str | Path) -> float:
    if sys.platform != "linux":
        raise UnavailableError("only Linux tells a process's share of memory")
    peak = 0.0
    with _child("launch", *arguments) as process:
        while not select.select([process.stdout], [], [], 0.02)[0]:
            peak = max(peak, family_megabytes(process.pid))
        json.loads(process.stdout.readline())  # there is none if the scenario failed
    return peak


def _best(rounds: int, *runs: tuple[str | Path, ...]) -> list[float]:
    """The shortest time of each. They take turns, so that a busy spell on the machine hits them all."""
    return np.min([[_seconds_to(*run) for run in runs] for _ in range(rounds)], axis=0).tolist()


def _seconds_to(*arguments: str | Path) -> float:
    started = time.monotonic()
    return _findings(*arguments) - started


def _findings(*arguments: str | Path):
    with _child(*arguments) as process:
        return json.loads(process.stdout.readline())


@contextmanager
def _child(module: str, *arguments: str | Path) -> Iterator[subprocess.Popen]:
    has_display = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)
    environment = {**({} if has_display else {"QT_QPA_PLATFORM": "offscreen"}), **os.environ}
    command = [sys.executable, "-m", f"tests.benchmarks.{module}", *arguments]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, env=environment) as process:
        try:
            yield process
        except BaseException:
            process.kill()
            raise
