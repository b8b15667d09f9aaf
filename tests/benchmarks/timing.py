"""Time several jobs in turn, so that a busy spell on the machine hits them all."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tests.benchmarks.results import UnavailableError

Job = Callable[[], object]
STEPLOG = sys.executable, "-m", "viewer"


def best_seconds(rounds: int, *jobs: Job) -> list[float]:
    """The shortest wall time of each job."""
    times = [[_seconds(job) for job in jobs] for _ in range(rounds)]
    return [min(column) for column in zip(*times, strict=True)]


def program(name: str, *arguments: str | Path, keep_output: bool = True) -> Callable[[], bytes]:
    """A job that runs a program and returns its output. Status 1, which means that nothing matched, is no failure."""
    if not shutil.which(name):
        raise UnavailableError(f"{name} is not installed")

    def run() -> bytes:
        output = subprocess.PIPE if keep_output else subprocess.DEVNULL
        done = subprocess.run([name, *arguments], stdin=subprocess.DEVNULL, stdout=output, stderr=subprocess.PIPE)
        if done.returncode not in (0, 1) or b"Traceback" in done.stderr:
            raise RuntimeError(f"{done.args} failed: {done.stderr.decode(errors='replace')}")
        return done.stdout

    return run


def steplog(*arguments: str | Path, keep_output: bool = True) -> Callable[[], bytes]:
    return program(*STEPLOG, *arguments, keep_output=keep_output)


def peak_megabytes(*arguments: str | Path) -> float:
    """The most memory that steplog and its pool hold together (PSS), looked at fifty times a second."""
    if sys.platform != "linux":
        raise UnavailableError("only Linux tells a process's share of memory")
    peak = 0.0
    with subprocess.Popen([*STEPLOG, *arguments], stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL) as process:
        while process.poll() is None:
            peak = max(peak, family_megabytes(process.pid))
            time.sleep(0.02)
    if process.returncode > 1:
        raise RuntimeError(f"{process.args} failed")
    return peak


def family_megabytes(pid: int | str) -> float:
    """The PSS of a process and its descendants."""
    folder = Path(f"/proc/{pid}")
    try:
        own = re.search(r"^Pss: +(\d+)", (folder / "smaps_rollup").read_text(), re.MULTILINE)
        children = [child for file in folder.glob("task/*/children") for child in file.read_text().split()]
    except OSError:  # it has just ended
        return 0
    return int(own[1] if own else 0) * 1024 / 1e6 + sum(map(family_megabytes, children))


def _seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start
