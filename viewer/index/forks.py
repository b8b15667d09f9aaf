"""Spread work that needs the GIL over copies of this process."""

import contextlib
import heapq
import os
import pickle
import select
import signal
import sys
import threading
from array import array
from collections.abc import Callable, Generator, Iterator
from itertools import islice
from typing import Any, BinaryIO, TypeVar

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_Batch = tuple[int, list[Any]]  # a ticket, and the results of its jobs

_MOST_FORKS = 8  # more would wait for the one process that takes in their results
_JOBS_PER_TICKET = 4
_TICKET_BYTES = 2


def fork_count() -> int:
    """How many copies are worth making, and safe to make: a copy lacks the other threads, but has their locks."""
    if sys.platform != "linux" or threading.active_count() > 1:
        return 0
    cores = len(os.sched_getaffinity(0))
    return min(cores, _MOST_FORKS) if cores > 1 else 0


def map_in_forks(work: Callable[[_Job], _Result], jobs: Iterator[_Job], count: int) -> Generator[_Result, None, None]:
    """Like `map`, but it may stop short, without a word: where a job fails, a process dies or cannot be had, or the
    tickets run out. The caller does the rest itself, and so meets any fault at first hand. Closing the generator ends
    the processes."""
    with contextlib.ExitStack() as endings, contextlib.suppress(OSError):
        tickets = endings.enter_context(_ticket_pipe())
        inboxes: list[BinaryIO] = []
        for _ in range(count):
            reading_end, writing_end = os.pipe()
            inboxes.append(endings.enter_context(os.fdopen(reading_end, "rb")))
            with os.fdopen(writing_end, "wb") as outbox:
                endings.callback(_end, _fork(_work_off(work, jobs, tickets), outbox, inboxes))
        for expected, (ticket, results) in enumerate(heapq.merge(*map(_received, inboxes))):
            if ticket != expected:
                return
            yield from results


def _ticket_pipe() -> BinaryIO:
    """Numbers in order, each of which only one process can read. So a slow core holds up no other."""
    reading_end, writing_end = os.pipe()
    with os.fdopen(writing_end, "wb") as pipe:
        pipe.write(array("H", range(select.PIPE_BUF // _TICKET_BYTES)))  # any pipe holds this much
    return os.fdopen(reading_end, "rb", buffering=0)


def _work_off(work: Callable[[_Job], _Result], jobs: Iterator[_Job], tickets: BinaryIO) -> Iterator[_Batch]:
    passed = 0
    while drawn := tickets.read(_TICKET_BYTES):
        ticket = int.from_bytes(drawn, sys.byteorder)
        start = (ticket - passed) * _JOBS_PER_TICKET
        if not (results := list(map(work, islice(jobs, start, start + _JOBS_PER_TICKET)))):
            return
        yield ticket, results
        passed = ticket + 1


def _received(inbox: BinaryIO) -> Iterator[_Batch]:
    with contextlib.suppress(EOFError, pickle.UnpicklingError):
        while True:
            yield pickle.load(inbox)


def _fork(batches: Iterator[_Batch], outbox: BinaryIO, inboxes: list[BinaryIO]) -> int:
    if process := os.fork():
        return process
    try:
        for inbox in inboxes:  # so that the pipe breaks, and this process ends, should its parent be killed
            inbox.close()
        for batch in batches:
            pickle.dump(batch, outbox, pickle.HIGHEST_PROTOCOL)
            outbox.flush()
    finally:
        os._exit(0)


def _end(process: int) -> None:
    with contextlib.suppress(OSError):  # it is gone already where SIGCHLD is ignored
        os.kill(process, signal.SIGKILL)
        os.waitpid(process, 0)
