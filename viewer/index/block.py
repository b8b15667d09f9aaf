"""One block of a log, as an analysis sees it."""

from collections.abc import Iterator
from itertools import chain, islice

from viewer.index.neighbours import raw_lines_before, raw_lines_from
from viewer.index.newlines import NewlineCounter, Positions, line_bounds
from viewer.source import Source
from viewer.text.escapes import strip_escapes, survey
from viewer.text.prefixes import bodies
from viewer.text.visible import BACKSPACE, CR, last_frame

# Python confirms a candidate on a bounded slice, so that no pattern can run away on a long line.
SLICE_BYTES = 2000
REACH_LINES = 2000
_FIRST_RUN_BYTES = 300  # most problems are shorter


class Candidate:
    """A line on which triggers fired."""

    __slots__ = ("end", "row", "start", "triggers")

    def __init__(self, row: int, start: int, end: int, triggers: tuple[int, ...]) -> None:
        self.row = row  # its line, counted from the block's first
        self.start = start  # in `block.plain`
        self.end = end  # before the LF
        self.triggers = triggers  # places in the analysis's own `triggers`, each once


class Reach:
    """How far below a block its readers have looked."""

    saw_end = False  # as far as the log goes, so the block may yet read differently


class Block:
    """Whole lines. A giant line stands in as its first fragment."""

    def __init__(
        self, source: Source, offset: int, size: int, raw: bytes, giant_bytes: int, has_escape: bool = False
    ) -> None:
        self.offset = offset
        self.size = size
        self.raw = raw
        self.is_ascii, looks_clean = survey(raw)
        self.is_clean = looks_clean and not has_escape
        self.plain = raw if self.is_clean else strip_escapes(raw)  # no escapes, but every CR frame
        self.row_at = NewlineCounter(self.plain).before
        self.first_line: int | None = None  # known once every block before it has been taken
        self.reach = Reach()
        self._source = source
        self._giant_bytes = giant_bytes
        self._line_count: int | None = None
        self._bounds: Positions | None = None
        self._raw_bounds: Positions | None = None

    @property
    def line_count(self) -> int:
        """Put off, since finding the rows of the candidates does most of the counting."""
        if self._line_count is None:
            self._line_count = self.row_at(len(self.plain)) + (not self.raw.endswith(b"\n"))
        return self._line_count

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
        """The start of each CR frame of the line that is not blank, overwritten or not, less trailing space."""
        found = []
        for frame in self.plain[candidate.start : candidate.end].split(b"\r"):
            if text := _slice(frame).rstrip():
                found.append(text)
        return found

    def raw_line(self, row: int) -> bytes:
        if self._raw_bounds is None:
            self._raw_bounds = line_bounds(self.raw or b"\n")
        return self.raw[self._raw_bounds[row] : self._raw_bounds[row + 1] - 1]

    def texts_after(self, candidate: Candidate) -> Iterator[str]:
        """Like `text`, for the lines that follow, past the block's end, up to `REACH_LINES` or a giant line."""
        return islice((text for run in self._runs_after(candidate) for text in run[:-1].split("\n")), REACH_LINES)

    def bodies_after(self, candidate: Candidate) -> Iterator[str]:
        """Like `texts_after`, without the lines' prefixes."""
        return islice(chain.from_iterable(map(bodies, self._runs_after(candidate))), REACH_LINES)

    def texts_before(self, candidate: Candidate) -> Iterator[str]:
        """Like `texts_after`, backwards."""
        return islice(self._texts_before(candidate.start), REACH_LINES)

    def _runs_after(self, candidate: Candidate) -> Iterator[str]:
        """Texts that each end in LF. Taking short lines many at once is several times faster than one by one."""
        plain, start, run_bytes = self.plain, candidate.end + 1, _FIRST_RUN_BYTES
        while end := plain.rfind(b"\n", start, start + run_bytes) + 1 or plain.find(b"\n", start) + 1:
            run = plain[start:end]
            if end - start <= SLICE_BYTES and CR not in run and BACKSPACE not in run:
                yield run.decode("utf-8", "replace")
            else:
                yield "\n".join(map(_slice, run.split(b"\n")))
            start, run_bytes = end, min(2 * run_bytes, SLICE_BYTES)
        if start <= len(plain) and not self.raw.endswith(b"\n"):
            yield _slice(plain[start:]) + "\n"
        for raw in raw_lines_from(self._source, self.offset + self.size, self._source.size, self._giant_bytes):
            self.reach.saw_end |= not raw.endswith(b"\n")
            if raw:
                yield _slice(strip_escapes(raw.removesuffix(b"\n"))) + "\n"

    def _texts_before(self, start: int) -> Iterator[str]:
        while start:
            end = start - 1
            start = self.plain.rfind(b"\n", 0, end) + 1
            yield _slice(self.plain[start:end])
        for raw in raw_lines_before(self._source, self.offset, 0, self._giant_bytes):
            yield _slice(strip_escapes(raw))


def _slice(plain_line: bytes) -> str:
    visible = last_frame(plain_line) if CR in plain_line or BACKSPACE in plain_line else plain_line
    return visible[:SLICE_BYTES].decode("utf-8", "replace")
