"""One block of a log, as an analysis sees it."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from viewer.index.neighbours import raw_lines_before, raw_lines_from
from viewer.index.newlines import NewlineRanks, Positions, line_bounds
from viewer.source import Source
from viewer.text.escapes import looks_clean, strip_escapes
from viewer.text.prefixes import bodies
from viewer.text.visible import BACKSPACE, CR, decode, last_frame

# Python confirms a candidate on a bounded slice, so that no pattern can run away on a long line.
SLICE_BYTES = 2000
REACH_LINES = 2000
_RUN_BYTES = 600
_FIRST_RUN_LINES = 5  # about; most problems are shorter


class Candidate(NamedTuple):
    """A line on which triggers fired."""

    row: int  # its line, counted from the block's first
    start: int  # in `block.plain`
    end: int  # before the LF
    triggers: tuple[int, ...]  # places in the analysis's own `triggers`, each once


class Reach:
    """How far below a block its readers have looked."""

    saw_end = False  # as far as the log goes, so the block may yet read differently


class Block:
    """Whole lines. A giant line stands in as its first fragment."""

    def __init__(
        self, source: Source, offset: int, size: int, raw: bytes, giant_bytes: int, has_note: bool = False
    ) -> None:
        self.offset = offset
        self.size = size
        self.raw = raw
        self.is_ascii = not raw or int(np.frombuffer(raw, np.uint8).max()) < 0x80
        self.is_clean = not has_note and looks_clean(raw, self.is_ascii)
        self.plain = raw if self.is_clean else strip_escapes(raw)  # no escapes, but every CR frame
        ranks = NewlineRanks(self.plain)
        self.row_at = ranks.line_at
        self.line_count = ranks.newlines + (not raw.endswith(b"\n"))
        self.first_line: int | None = None  # known once every block before it has been taken
        self.reach = Reach()
        self._source = source
        self._giant_bytes = giant_bytes
        self._bounds: Positions | None = None
        self._raw_bounds: Positions | None = None

    @property
    def bounds(self) -> Positions:
        """Row n is `plain[bounds[n] : bounds[n + 1] - 1]`. It costs more than all the rest of a block."""
        if self._bounds is None:
            self._bounds = line_bounds(self.plain if self.raw.endswith(b"\n") else self.plain + b"\n")
        return self._bounds

    def text(self, candidate: Candidate) -> str:
        """The start of the line's visible text."""
        return _slice(self.plain[candidate.start : candidate.end])

    def frames(self, candidate: Candidate) -> list[str]:
        """The start of each CR frame of the line, the overwritten and the empty ones too."""
        return list(map(_slice, self.plain[candidate.start : candidate.end].split(b"\r")))

    def raw_line(self, row: int) -> bytes:
        if self._raw_bounds is None:
            self._raw_bounds = line_bounds(self.raw or b"\n")
        return self.raw[self._raw_bounds[row] : self._raw_bounds[row + 1] - 1]

    def texts_after(self, candidate: Candidate) -> Iterator[str]:
        """Like `text`, for the lines that follow, past the block's end, up to `REACH_LINES` or a giant line."""
        return islice((text for run in self._runs_after(candidate) for text in run.split("\n")), REACH_LINES)

    def bodies_after(self, candidate: Candidate) -> Iterator[str]:
        """Like `texts_after`, without the lines' prefixes."""
        return islice(chain.from_iterable(map(bodies, self._runs_after(candidate))), REACH_LINES)

    def texts_before(self, candidate: Candidate) -> Iterator[str]:
        """Like `texts_after`, backwards."""
        return islice(self._texts_before(candidate.start), REACH_LINES)

    def _runs_after(self, candidate: Candidate) -> Iterator[str]:
        """Texts joined by LF. Taking short lines many at once is several times faster than one by one."""
        plain, start = self.plain, candidate.end + 1
        run_bytes = min(_RUN_BYTES, _FIRST_RUN_LINES * (start - candidate.start))
        while (end := plain.rfind(b"\n", start, start + run_bytes)) >= 0 or (end := plain.find(b"\n", start)) >= 0:
            run = plain[start:end]
            is_visible = len(run) <= SLICE_BYTES and CR not in run and BACKSPACE not in run
            yield decode(run) if is_visible else "\n".join(map(_slice, run.split(b"\n")))
            start, run_bytes = end + 1, _RUN_BYTES
        if start <= len(plain) and not self.raw.endswith(b"\n"):
            yield _slice(plain[start:])
        for raw in raw_lines_from(self._source, self.offset + self.size, self._source.size, self._giant_bytes):
            self.reach.saw_end |= not raw.endswith(b"\n")
            if raw:
                yield _slice(strip_escapes(raw.removesuffix(b"\n")))

    def _texts_before(self, start: int) -> Iterator[str]:
        while start:
            end = start - 1
            start = self.plain.rfind(b"\n", 0, end) + 1
            yield _slice(self.plain[start:end])
        for raw in raw_lines_before(self._source, self.offset, 0, self._giant_bytes):
            yield _slice(strip_escapes(raw))


def _slice(plain_line: bytes) -> str:
    return decode(last_frame(plain_line)[:SLICE_BYTES])
