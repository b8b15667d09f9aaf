"""`--print` and `--count`."""

import contextlib
import os
import stat
import threading
import time
from typing import NoReturn

from viewer.cli.console import check_reader, write
from viewer.cli.filtering import Filtering
from viewer.cli.inputs import Notices, open_log
from viewer.engine_options import make_filter, source_options
from viewer.log import Log, Snapshot
from viewer.options import Options
from viewer.query import AllRows, Rows, count_matches, visible_chunks
from viewer.source import SourceChangedError, open_source
from viewer.support.shared_files import STANDARD_INPUT

_SCAN_SECONDS = 0.05
_POLL_SECONDS = 0.25


def print_lines(path: str, options: Options, notices: Notices) -> int:
    """Print as the log is read, so that a pipe streams and `| head` ends early. Returns how many lines matched."""
    printer = _Printer(options, notices)
    needs_analysis = bool(options.level) or options.step is not None
    with open_log(path, options, lines_only=not needs_analysis) as log:
        if options.follow and not _is_pipe(path):
            _follow(log, printer)
        for _ in log.read_in_slices(_SCAN_SECONDS):
            if options.follow or not needs_analysis:  # later lines may yet change where a step or a problem ends
                printer.print_new(log.snapshot())
            if log.is_streaming:
                check_reader()
        snapshot = log.snapshot()
        printer.print_new(snapshot, is_last=True)
        notices.tell_if_empty(snapshot.size)
        if not printer.match_count:
            notices.explain_no_match(options, snapshot.lines)
        return printer.match_count


def _follow(log: Log, printer: "_Printer") -> NoReturn:
    woken = threading.Event()
    log.watch(woken.set)
    while True:
        woken.clear()
        has_more = log.advance(_SCAN_SECONDS)
        with contextlib.suppress(SourceChangedError):  # the next look says what happened, and starts again
            printer.print_new(log.snapshot(), skipped_bytes=log.repeated_bytes)
        if not has_more:
            check_reader()
            woken.wait(_POLL_SECONDS)


def count_lines(path: str, options: Options, notices: Notices) -> int:
    wanted = make_filter(options)
    if not wanted.is_text_only or options.step is not None:
        with open_log(path, options) as log:
            snapshot = log.read()
            notices.tell(snapshot.notices)
            if not (count := Filtering(options).matches(snapshot).match_count):
                notices.explain_no_match(options, snapshot.lines)
            return count
    source = open_source(path, source_options(options))
    try:
        while True:
            update = source.poll()
            notices.tell(update.notices)
            if update.pending is None and not update.streaming:
                notices.tell_if_empty(source.size)
                return count_matches(source, wanted)
            if update.pending is None:
                time.sleep(0.002)
    finally:
        source.close()


def _is_pipe(path: str) -> bool:
    """Once its writer has gone, a pipe can bring no more."""
    with contextlib.suppress(OSError):
        return not stat.S_ISREG(os.stat(0 if path == STANDARD_INPUT else path).st_mode)  # noqa: PTH116 (a descriptor)
    return False


class _Printer:
    def __init__(self, options: Options, notices: Notices) -> None:
        self._options = options
        self._notices = notices
        self._filtering = Filtering(options) if options.has_filter else None
        self._generation: int | None = None
        self._next_line = 0
        self.match_count = 0

    def print_new(self, snapshot: Snapshot, is_last: bool = False, skipped_bytes: int = 0) -> None:
        lines = snapshot.lines
        # A log is also read again when its encoding becomes clear, and what is printed cannot be taken back.
        if lines.generation != self._generation and any(notice.offset == 0 for notice in snapshot.notices):
            self._next_line = 0
        self._generation = lines.generation
        if skipped_bytes:
            self._next_line = max(self._next_line, lines.line_at(skipped_bytes))
        rows: Rows = AllRows(len(lines))
        self.match_count = len(lines)
        if self._filtering:
            rows = matches = self._filtering.matches(snapshot)
            self.match_count = matches.match_count
        start_row, stop_row = rows.row_of(self._next_line), rows.row_of(len(lines) if is_last else lines.finished_count)
        numbered, separators = self._options.numbered, self._options.context > 0
        for chunk in visible_chunks(lines, rows, start_row, stop_row, numbered=numbered, separators=separators):
            write(chunk)
        if stop_row > start_row:
            self._next_line = rows.line_at(stop_row - 1) + 1
        self._notices.tell(snapshot.notices, lines.generation)
