"""Unpack compressed streams into a spool, a little at a time, saving all that a damaged one still holds."""

import time
from collections.abc import Generator, Iterator
from typing import NamedTuple

from viewer.source.base import Notice, SourceError, Update
from viewer.source.compression import new_unpacker
from viewer.source.spool import Spool, SpoolFullError
from viewer.source.stored import Bytes

_SECONDS_PER_STEP = 0.02
_PADDING_READ_SIZE = 4096


class CorruptArchiveError(SourceError):
    """Nothing more can be unpacked."""


class Chunk(NamedTuple):
    data: bytes
    position: int  # how far the packed bytes have been read


class Wait(NamedTuple):
    """The packed bytes have run out. Unpacking goes on if more arrive."""

    is_cut: bool  # they ran out where an archive cannot end


Progress = Chunk | Wait


def unpack_stream(packed: Bytes, method: str, start: int) -> Generator[Progress, None, int]:
    """Unpack the one stream at `start`, and return the offset of its end."""
    # A decompressor that meets damage drops the output of that whole call. To save it, the stream is
    # unpacked a second time, and fed byte by byte from the piece that failed.
    damaged_from: int | None = None
    delivered = 0
    while True:
        unpacker = new_unpacker(method)
        position, produced = start, 0
        try:
            while not unpacker.state.eof:
                size = unpacker.input_size
                if damaged_from is not None:
                    size = max(1, min(size, damaged_from - position))
                data = packed.read(position, min(size, packed.size - position))
                if not data:
                    yield Wait(is_cut=True)
                    continue
                for piece in unpacker.feed(data):
                    fresh = piece[max(0, delivered - produced) :]
                    produced += len(piece)
                    delivered += len(fresh)
                    yield Chunk(fresh, position)
                position += len(data)
                yield Chunk(b"", position)
        except unpacker.error as error:
            if damaged_from is not None:
                raise CorruptArchiveError(f"damaged near byte {position:,}") from error
            damaged_from = position
        else:
            return position - len(unpacker.state.unused_data)


def unpack_streams(packed: Bytes, method: str) -> Iterator[Progress]:
    """Unpack streams that follow one another, as `cat a.gz b.gz` leaves them, with or without NUL padding."""
    position = 0
    while True:
        ahead = packed.read(position, min(_PADDING_READ_SIZE, packed.size - position))
        if not ahead:
            yield Wait(is_cut=False)
        elif padding := len(ahead) - len(ahead.lstrip(b"\0")):
            position += padding
            yield Chunk(b"", position)
        else:
            position = yield from unpack_stream(packed, method, position)


class Unpacked(Spool):
    """What has been unpacked so far."""

    def __init__(self, packed: Bytes, compression: str, progress: Iterator[Progress]) -> None:
        super().__init__()
        self._packed = packed
        self._compression = compression
        self._progress = progress
        self._has_reported_cut = False

    def advance(self, streaming: bool) -> Update:
        try:
            return self._unpack_some(streaming)
        except SpoolFullError as error:
            text = str(error)
        except CorruptArchiveError as error:
            text = f"The {self._compression} archive is corrupt ({error}): this is all that could be read"
        self._progress = iter(())
        return Update(notices=(Notice(text, is_error=True),))

    def _unpack_some(self, streaming: bool) -> Update:
        deadline = time.monotonic() + _SECONDS_PER_STEP
        for progress in self._progress:
            if isinstance(progress, Wait):
                return self._report_cut() if progress.is_cut and not streaming else Update()
            self.append(progress.data)
            if time.monotonic() > deadline:
                return Update(pending=progress.position / self._packed.size)
        return Update()

    def _report_cut(self) -> Update:
        if self._has_reported_cut:
            return Update()
        self._has_reported_cut = True
        text = f"The {self._compression} archive is cut short: this is all that could be read"
        return Update(notices=(Notice(text, is_error=True),))
