"""The `Source` itself: the text of an input, followed through appends, rewrites and rotations."""

import threading
from collections import deque
from collections.abc import Callable
from typing import TYPE_CHECKING

from viewer.source.base import FilePlace, Notice, SourceChangedError, SourceError, SourceInfo, SourceOptions, Update
from viewer.source.chain import Chain
from viewer.source.encoding import canonical_encoding
from viewer.source.reading import Reading
from viewer.source.rotation import NameTracker
from viewer.source.stored import Stored

if TYPE_CHECKING:
    from viewer.source.watching import Watcher


def checked_options(name: str, options: SourceOptions) -> SourceOptions:
    """`options` with the encoding in its usual spelling."""
    if options.encoding is None:
        return options
    try:
        return options._replace(encoding=canonical_encoding(options.encoding))
    except SourceError as error:
        raise SourceError(f"{name}: {error}") from error


class Alarm:
    """Passes a call on to whoever has asked for it, if anyone has yet."""

    def __init__(self) -> None:
        self.listener: Callable[[], None] | None = None

    def __call__(self) -> None:
        if listener := self.listener:
            listener()


class FollowedSource:
    """Every file that has had the log's name is kept open, and their texts are chained in order."""

    def __init__(
        self, name: str, stored: Stored, options: SourceOptions, alarm: Alarm, tracker: NameTracker | None = None
    ) -> None:
        self._name = name
        self._options = options
        self._alarm = alarm
        self._tracker = tracker
        self._watcher: Watcher | None = None
        self._requested_options: deque[SourceOptions] = deque()  # filled by any thread, emptied by `poll`
        self._poll_lock = threading.Lock()  # lets `close` wait for the poll in progress
        self._is_closed = False

        self._files = [stored]
        self._readings = [Reading(name, stored, options)]  # one for each file reached so far
        self._chain = Chain(name)
        # Gathered for the next update. They outlive a poll that fails, so that neither is ever lost.
        self._is_restarted = False
        self._notices: list[Notice] = []

    @property
    def size(self) -> int:
        return self._chain.size

    @property
    def info(self) -> SourceInfo:
        return self._readings[-1].info

    def read(self, offset: int, size: int) -> bytes:
        return self._chain.read(offset, size)

    @property
    def modified(self) -> float | None:
        return self._files[-1].modified

    def check(self) -> None:
        for file in self._files[:]:
            file.check()

    def locate(self, offset: int, size: int) -> FilePlace | None:
        text, start = self._chain.find(offset, size) or (None, 0)
        return text.locate(start) if isinstance(text, Reading) else None

    def poll(self) -> Update:
        with self._poll_lock:
            if self._is_closed:
                return Update()
            while self._requested_options:
                self._options = self._requested_options.popleft()
                self._start_over()
            self._look_at_name()
            try:
                progress = self._advance()
            except SourceChangedError:
                progress = Update(pending=0.0)  # the next poll starts over
            update = progress._replace(restarted=self._is_restarted, notices=tuple(self._notices))
            self._is_restarted, self._notices = False, []
            return update

    def reconfigure(self, options: SourceOptions) -> None:
        self._requested_options.append(checked_options(self._name, options))
        self._alarm()

    def watch(self, wake: Callable[[], None]) -> None:
        self._alarm.listener = wake
        with self._poll_lock:
            if self._tracker and not self._watcher and not self._is_closed:
                from viewer.source import watching

                self._watcher = watching.Watcher(self._tracker.path, self._alarm)

    def close(self) -> None:
        self._alarm.listener = None
        with self._poll_lock:
            self._is_closed = True
            if self._watcher:
                self._watcher.close()
            for reading in self._readings:
                reading.close()
            for file in self._files:
                file.close()

    def _look_at_name(self) -> None:
        found = self._tracker.look() if self._tracker else None
        if isinstance(found, Notice):
            self._notices.append(found)
        elif found:
            self._files.append(found)
            if self._watcher:
                self._watcher.refresh()

    def _advance(self) -> Update:
        self._take_late_lines()
        # A writer goes on with the old file until it is told to reopen, and shows that by writing to the
        # new one. That is checked first, so that all it wrote before is certain to be found below.
        writer_has_moved = any(_has_content(file) for file in self._files[len(self._readings) :])
        progress = self._advance_current()
        if progress.pending is None and writer_has_moved:
            self._begin_next_file()
            progress = self._advance_current()
            if progress.pending is None and len(self._files) > len(self._readings):
                return progress._replace(pending=len(self._readings) / len(self._files))
        return progress

    def _advance_current(self) -> Update:
        current = len(self._readings) - 1
        change = self._files[current].poll()
        if change.restarted:
            for file in self._files[:current]:
                file.close()
            del self._files[:current]
            self._start_over()
        self._notices += change.notices

        reading = self._readings[-1]
        progress = reading.advance(change.streaming)
        if progress.restarted and len(self._readings) > 1:
            self._start_over()
            return Update(pending=0.0)
        if progress.restarted:
            self._chain, self._is_restarted = Chain(self._name), True
        self._chain.extend(reading, reading.size)
        self._notices += progress.notices
        return Update(pending=progress.pending, streaming=change.streaming)

    def _begin_next_file(self) -> None:
        self._chain.end_line()
        self._notices.append(Notice("The file was replaced, as by a rotation: a new one starts here", self.size))
        # A log that was text so far is not given up for what its next file begins with.
        options = self._options._replace(allow_binary=True)
        self._readings = [*self._readings, Reading(self._name, self._files[len(self._readings)], options)]

    def _take_late_lines(self) -> None:
        """Of several writers, some may still use the file before this one. Fit their lines in between ours."""
        if len(self._readings) < 2:
            return
        previous = self._readings[-2]
        change = self._files[len(self._readings) - 2].poll()
        if change.restarted or previous.advance(streaming=False).restarted:
            self._start_over()
            self._notices += change.notices
            return
        has_late_lines = previous.size > self._chain.taken(previous) and previous.read(previous.size - 1, 1) == b"\n"
        if has_late_lines and self._chain.is_at_line_start():
            self._notices.append(Notice("More lines were written to the file before the rotation", self.size))
            self._chain.extend(previous, previous.size)

    def _start_over(self) -> None:
        outdated, self._readings = self._readings, [Reading(self._name, self._files[0], self._options)]
        self._chain, self._is_restarted = Chain(self._name), True
        self._notices = [notice for notice in self._notices if not notice.offset]
        for reading in outdated:
            reading.close()


def _has_content(file: Stored) -> bool:
    return bool(file.read(0, 1))
