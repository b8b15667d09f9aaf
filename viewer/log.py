"""One open log: the small API that scripts, the command line and the window share."""

import math
import os
import time
from collections.abc import Callable
from typing import NamedTuple, Self

from viewer.diagnosis import Diagnosis, diagnose, has_job_ended
from viewer.diagnosis.report import markdown_report
from viewer.index import Lines, Scanner
from viewer.problems import ProblemFinder, Problems, Rules, load_rules
from viewer.source import Notice, Source, SourceInfo, SourceOptions, open_source
from viewer.steps import Dialects, StepFinder, StepTree, load_dialects

# A file counts as still being written for this long after it was last seen to grow.
GROWING_SECONDS = 60.0
# Between slices the scan drops the triggers of an analysis that has met its limit.
_READ_SECONDS = 2.0
_FAR_BYTES = 16 << 20
_TAIL_BYTES = 512 << 10


class Snapshot(NamedTuple):
    """A log as it stood at one moment. It never changes, and any thread may use it while the log is open."""

    lines: Lines
    steps: StepTree
    problems: Problems
    info: SourceInfo
    notices: tuple[Notice, ...]  # since the log was last read from its start, faulty rule files included
    size: int  # the bytes known of, indexed or not
    progress: float | None  # the share read so far; None once the index has caught up
    is_growing: bool  # more is expected, so open steps are running and no verdict is guessed

    @property
    def format(self) -> str:
        """The name of the leading dialect; `server` for a log of records with levels, and otherwise `plain`."""
        return "server" if self._is_bare_server_log else self.steps.format

    @property
    def format_title(self) -> str:
        return "Server log" if self._is_bare_server_log else self.steps.format_title

    @property
    def is_build(self) -> bool:
        return bool(self.steps) and self.steps.format != "diff" and not self.problems.is_server_log

    @property
    def _is_bare_server_log(self) -> bool:
        return self.problems.is_server_log and not self.steps

    def diagnose(self) -> Diagnosis:
        """The verdict and the likely causes."""
        return diagnose(self.lines, self.steps, self.problems, is_growing=self.is_growing)

    def report(self, name: str) -> str:
        """The diagnosis as Markdown, for a bug report on the log called `name`."""
        return markdown_report(name, self.lines, self.steps, self.problems, self.diagnose())


class Log:
    """Synchronous, and for one thread. Call `read` for all there is, or `advance` to go bit by bit."""

    def __init__(
        self,
        source: Source,
        format: str | None = None,
        *,
        lines_only: bool = False,
        may_fork: bool = False,
        between_blocks: Callable[[], None] = lambda: None,
    ) -> None:
        """Take over `source`. `format` names a dialect, in place of detecting one. `lines_only` saves the time of
        looking for steps and problems. `may_fork` lets a large log be read by copies of this process, on Linux.
        `between_blocks` is called as the scan goes, and may hold it up."""
        self.source = source
        self._lines_only = lines_only
        self._may_fork = may_fork
        self._between_blocks = between_blocks
        try:
            self.set_format(format)
        except BaseException:
            source.close()
            raise
        self.is_streaming = False  # a pipe whose writer has not closed it
        self._input_notices: tuple[Notice, ...] = ()
        self._converted: float | None = 0.0
        self._grew_at = -math.inf
        self._tail: tuple[tuple[int, int], Lines] | None = None  # with the generation and size that it is for

    @classmethod
    def open(
        cls,
        path: str | os.PathLike[str],
        *,
        encoding: str | None = None,
        format: str | None = None,
        as_stored: bool = False,
        allow_binary: bool = False,
        member: str | None = None,
    ) -> Self:
        """Open a file, or standard input for `-`. Raises `SteplogError`, as reading later may."""
        return cls(open_source(path, SourceOptions(encoding, as_stored, allow_binary, member)), format)

    def set_format(self, format: str | None) -> None:
        """Read the log again as another dialect, with the dialect and rule files as they are now."""
        if self._lines_only:
            dialects, rules, format = Dialects({}, ()), Rules((), (), (), ()), None
        else:
            dialects, rules = load_dialects(), load_rules()
        self._steps = StepFinder(dialects, format)
        self._problems = ProblemFinder(rules, self._steps)
        analyses = () if self._lines_only else (self._steps, self._problems)
        self._scanner = Scanner(self.source, analyses, may_fork=self._may_fork, between_blocks=self._between_blocks)
        self._faults = tuple(map(Notice, (*dialects.faults, *rules.faults)))
        self._caught_up_size: int | None = None

    def advance(self, seconds: float = math.inf) -> bool:
        """Look for new input and scan for about `seconds`. Returns whether more can be done without waiting."""
        update = self.source.poll()
        if update.restarted:
            self._scanner.restart()
            self._input_notices = ()
        self._input_notices += update.notices
        self._converted, self.is_streaming = update.pending, update.streaming
        has_more = self._scanner.advance(seconds) or update.pending is not None
        if self._caught_up_size is not None and self.source.size > self._caught_up_size and not update.restarted:
            self._grew_at = time.monotonic()
        self._caught_up_size = None if has_more or update.streaming else self.source.size
        return has_more

    def read(self) -> Snapshot:
        """Scan to the end: of a pipe, until its writer closes it."""
        while (has_more := self.advance(_READ_SECONDS)) or self.is_streaming:
            if not has_more:
                time.sleep(0.002)
        self._grew_at = -math.inf
        return self.snapshot()

    def snapshot(self) -> Snapshot:
        lines, size = self._scanner.lines, self.source.size
        progress = self._converted if lines.end >= size else (self._converted or 1.0) * lines.end / size
        is_growing = progress is not None or self._is_being_written
        steps = self._steps.tree(lines, is_growing=is_growing)
        problems = self._problems.problems(lines)
        if is_growing and progress is None and steps and has_job_ended(lines, steps, problems):
            steps = self._steps.tree(lines)
        notices = (
            *self._faults,
            *self._input_notices,
            *(Notice(text) for text in (*steps.limits_met, *problems.limits_met)),
        )
        return Snapshot(lines, steps, problems, self.source.info, notices, size, progress, is_growing)

    @property
    def revision(self) -> object:
        """Cheap to get, and unequal to the one before whenever a new snapshot would differ."""
        lines, source = self._scanner.lines, self.source
        news = len(self._input_notices), self._converted, self._is_being_written
        return lines.generation, lines.end, source.size, source.info, news

    def tail(self) -> Lines | None:
        """The last lines, numbered among themselves, for as long as the scan is far from reaching them."""
        size = self.source.size
        if size - self._scanner.lines.end < _FAR_BYTES:
            return None
        if self._tail is None or self._tail[0] != (self._scanner.lines.generation, size):
            start = size - _TAIL_BYTES
            scanner = Scanner(self.source, start=start + self.source.read(start, _TAIL_BYTES // 2).find(b"\n") + 1)
            scanner.advance()
            self._tail = (self._scanner.lines.generation, size), scanner.lines
        return self._tail[1]

    @property
    def _is_being_written(self) -> bool:
        return self.is_streaming or time.monotonic() - self._grew_at < GROWING_SECONDS

    def watch(self, wake: Callable[[], None]) -> None:
        """Call `wake`, on any thread, when `advance` may find something. Events get lost, so use a timer too."""
        self.source.watch(wake)

    def close(self) -> None:
        self.source.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
