"""The steps of a run: each job at the top, with its own steps under it, and all on one clock."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from functools import cached_property
from itertools import accumulate, chain
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from viewer.formats.dialects import PLAIN, Status
from viewer.steps.table import Outcome, StepTable
from viewer.steps.tree import Job, StepTree

_OUTCOMES = {Status.PASSED: Outcome.PASSED, Status.FAILED: Outcome.FAILED, Status.RUNNING: len(Outcome)}
_LONGEST_RUN_SECONDS = 7 * 86400  # clocks that are further apart count from different days, or from none


class JobSteps(NamedTuple):
    name: str
    line_count: int
    steps: StepTree
    status: Callable[[], Status]  # it takes a diagnosis, which printing can do without


class JoinedSteps(StepTree):
    def __init__(self, jobs: Sequence[JobSteps]) -> None:
        trees = [job.steps for job in jobs]
        formats = Counter((tree.format, tree.format_title) for tree in trees if tree.format != PLAIN)
        name, title = formats.most_common(1)[0][0] if formats else (PLAIN, "Plain text")
        syntax = tuple(dict.fromkeys(chain.from_iterable(tree._syntax for tree in trees)))
        super().__init__(StepTable(), [], Job(name, title, math.nan, math.nan, syntax, ()))
        self._jobs = jobs
        self.job_steps = [0, *accumulate(len(tree) + 1 for tree in trees)]  # and then the number of all steps
        if jobs:
            self._join_lines([0, *accumulate(job.line_count for job in jobs)])
            self._join_times()

    def _join_lines(self, first_lines: list[int]) -> None:
        lines: list[ArrayLike] = []
        end_lines: list[ArrayLike] = []
        stops: list[ArrayLike] = []
        for job, first, step in zip(self._jobs, first_lines, self.job_steps, strict=False):
            lines += [[first], job.steps.lines + first]
            end_lines += [[first + job.line_count - 1], job.steps.end_lines + first]
            stops += [[step + 1 + len(job.steps)], job.steps.stops + step + 1]
            self._running += [step, *(step + 1 + row for row in job.steps._running)] if job.steps._running else []
        self.titles = [title for job in self._jobs for title in (job.name, *job.steps.titles)]
        self.lines = np.concatenate(lines).clip(max=max(0, first_lines[-1] - 1))  # the last job may be empty
        self.end_lines, self.stops = np.concatenate(end_lines), np.concatenate(stops)

    def _join_times(self) -> None:
        trees = [job.steps for job in self._jobs]
        origins = np.array([tree.origin for tree in trees])
        self.origin = float(np.fmin.reduce(origins))
        delays = origins - self.origin
        delays[~(delays <= _LONGEST_RUN_SECONDS)] = 0
        seconds = np.array([math.nan if tree.seconds is None else tree.seconds for tree in trees])
        starts: list[ArrayLike] = []
        durations: list[ArrayLike] = []
        for tree, delay, own in zip(trees, delays, seconds, strict=True):
            starts += [[math.nan if math.isnan(own) else delay], tree.starts + delay]
            durations += [[own], tree.durations]
        self.starts, self.durations = np.concatenate(starts), np.concatenate(durations)
        self.is_stamped = any(tree.is_stamped for tree in trees)
        self.seconds = None if np.isnan(seconds).all() else round(float(np.nanmax(delays + seconds)), 3)

    @cached_property
    def _final_outcomes(self) -> NDArray[np.int8]:
        outcomes = (([_OUTCOMES.get(job.status(), Outcome.UNKNOWN)], job.steps._final_outcomes) for job in self._jobs)
        return np.concatenate([self._outcomes, *chain.from_iterable(outcomes)]).astype(np.int8)
