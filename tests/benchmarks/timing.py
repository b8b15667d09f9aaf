"""Time several jobs in turn, so that a busy spell on the machine hits them all."""

import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from tests.benchmarks.results import UnavailableError

Job = Callable[[], object]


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
    return program(sys.executable, "-m", "viewer", *arguments, keep_output=keep_output)


def _seconds(job: Job) -> float:
    start = time.perf_counter()
    job()
    return time.perf_counter() - start
