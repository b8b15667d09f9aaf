"""Run the GIL-free part of a scan on several cores, keeping results in order."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable
from queue import SimpleQueue
from typing import TypeVar

_Job = TypeVar("_Job")
_Result = TypeVar("_Result")
_Outbox = SimpleQueue[tuple[_Result] | BaseException]

# Past four, the threads mostly wait for the GIL and for memory.
_THREADS = min(4, os.cpu_count() or 1)


def map_in_order(work: Callable[[_Job], _Result], jobs: Iterable[_Job]) -> Generator[_Result, None, None]:
    """Like `map`, a few jobs ahead of the consumer. Closing the generator stops and joins its threads.

    `concurrent.futures` would do, but importing it costs as much as scanning 30 MB.
    """
    inbox: SimpleQueue[tuple[_Job, _Outbox[_Result]] | None] = SimpleQueue()
    waiting: deque[_Outbox[_Result]] = deque()
    threads: list[threading.Thread] = []

    def serve() -> None:
        while task := inbox.get():
            try:
                task[1].put((work(task[0]),))
            except BaseException as error:
                task[1].put(error)

    def collect() -> _Result:
        outcome = waiting.popleft().get()
        if isinstance(outcome, BaseException):
            raise outcome
        return outcome[0]

    try:
        for number, job in enumerate(jobs):
            if number < 2:  # a small log, or the tail of a growing one, is not worth a thread
                yield work(job)
                continue
            if len(threads) < _THREADS:
                threads.append(threading.Thread(target=serve, name="steplog-block", daemon=True))
                threads[-1].start()
            waiting.append(SimpleQueue())
            inbox.put((job, waiting[-1]))
            if len(waiting) > 2 * _THREADS:
                yield collect()
        while waiting:
            yield collect()
    finally:
        for _ in threads:
            inbox.put(None)
        for thread in threads:
            thread.join()
