"""Spread work that needs the GIL over copies of this process."""

import contextlib
import os
import pickle
import signal
import sys
import threading
from collections.abc import Callable, Generator, Iterator
from itertools import cycle, islice
from typing import BinaryIO, TypeVar

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")

_MOST_FORKS = 8  # more would wait for the one process that takes in their results


def fork_count() -> int:
    """How many copies are worth making, and safe to make: a copy lacks the other threads, but has their locks."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 0
    cores = len(os.sched_getaffinity(0))
    return min(cores, _MOST_FORKS) if cores > 1 else 0


def map_in_forks(work: Callable[[_Job], _Result], jobs: Iterator[_Job], count: int) -> Generator[_Result, None, None]:
    """Like `map`, but it may stop short, without a word: where a job fails, or a process dies or cannot be had. The
    caller does the rest itself, and so meets any fault at first hand. Closing the generator ends the processes."""
    with contextlib.ExitStack() as endings, contextlib.suppress(OSError, EOFError, pickle.UnpicklingError):
        inboxes: list[BinaryIO] = []
        for place in range(count):
            reading_end, writing_end = os.pipe()
            inboxes.append(endings.enter_context(os.fdopen(reading_end, "rb")))
            with os.fdopen(writing_end, "wb") as outbox:
                endings.callback(_end, _fork(map(work, islice(jobs, place, None, count)), outbox, inboxes))
        for inbox in cycle(inboxes):
            yield pickle.load(inbox)


def _fork(results: Iterator[object], outbox: BinaryIO, inboxes: list[BinaryIO]) -> int:
    if process := os.fork():
        return process
    try:
        for inbox in inboxes:  # so that the pipe breaks, and this process ends, should its parent be killed
            inbox.close()
        for result in results:
            pickle.dump(result, outbox, pickle.HIGHEST_PROTOCOL)
        outbox.flush()
    finally:
        os._exit(0)


def _end(process: int) -> None:
    with contextlib.suppress(OSError):  # it is gone already where SIGCHLD is ignored
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
