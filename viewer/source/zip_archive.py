"""The logs in a zip archive. A member's name is only ever a label: nothing is written under it.

`zipfile` reads the directory. The data is unpacked here, because `zipfile` gives up on an archive that is
cut short and drops the end of a member that is damaged.
"""

import io
import re
import struct
import zipfile
import zlib
from collections.abc import Generator, Iterator
from typing import NamedTuple

from viewer.source.base import SourceError
from viewer.source.stored import Bytes
from viewer.source.unpacking import Chunk, CorruptArchiveError, Progress, Wait, unpack_stream

_LOCAL_HEADER = struct.Struct("<4s2xHH8xI4xHH")
_LOCAL_SIGNATURE = b"PK\x03\x04"
_LONGEST_DESCRIPTOR = 24  # bytes that may stand between a member's data and the next header
_ENCRYPTED_FLAG = 1
_SIZE_FOLLOWS_FLAG = 8
_METHODS = {zipfile.ZIP_DEFLATED: "deflate", zipfile.ZIP_BZIP2: "bzip2", 93: "zstd", 95: "xz"}
_COPY_SIZE = 1 << 20
_NAMES_IN_MESSAGE = 3
_NOT_A_LOG = re.compile(
    r"/$|^__MACOSX/|(?:^|/)(?:\.DS_Store|Thumbs\.db)$"
    r"|\.(?:png|jpe?g|gif|webp|ico|mp4|webm|pdf|woff2?|ttf|class|jar|pyc|so|dll|exe)$",
    re.IGNORECASE,
)


class _Header(NamedTuple):
    signature: bytes
    flags: int
    method: int
    packed_size: int
    name_size: int
    extra_size: int


def list_logs(packed: Bytes) -> list[zipfile.ZipInfo] | None:
    """Whole-job logs before their folders of steps, and 2 before 10. None where the directory is lost."""
    try:
        with zipfile.ZipFile(_FileView(packed)) as archive:
            members = archive.infolist()
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return None
    return sorted((member for member in members if not _NOT_A_LOG.search(member.filename)), key=_natural_order)


def unpack_zip(name: str, packed: Bytes, wanted: str | None) -> Iterator[Progress]:
    """Unpack the member `wanted`, or the only log."""
    logs = list_logs(packed)
    if logs is None:
        return _salvage(packed)
    member = _choose(name, logs, wanted)
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise SourceError(f"{name}: {member.filename!r} is encrypted; unpack it with its password first")
    if member.compress_type not in (zipfile.ZIP_STORED, *_METHODS):
        raise SourceError(f"{name}: {member.filename!r} uses zip method {member.compress_type}; unpack it first")
    return _unpack_checked(packed, member)


def _natural_order(member: zipfile.ZipInfo) -> tuple[int, str]:
    return member.filename.count("/"), re.sub(r"\d+", lambda digits: digits[0].zfill(20), member.filename.casefold())


def _choose(name: str, logs: list[zipfile.ZipInfo], wanted: str | None) -> zipfile.ZipInfo:
    if not logs:
        raise SourceError(f"{name}: the zip archive holds no log")
    candidates = [log for log in logs if wanted in (None, log.filename)]
    if len(candidates) == 1 or (candidates and wanted is not None):
        return candidates[-1]
    names = ", ".join(repr(log.filename) for log in logs[:_NAMES_IN_MESSAGE])
    if len(logs) > _NAMES_IN_MESSAGE:
        names += f" and {len(logs) - _NAMES_IN_MESSAGE} more"
    trouble = "holds several logs" if wanted is None else f"has no member {wanted!r}"
    raise SourceError(f"{name}: the zip archive {trouble}; choose from {names}")


def _unpack_checked(packed: Bytes, member: zipfile.ZipInfo) -> Iterator[Progress]:
    header = _read_header(packed, member.header_offset)
    if header is None:
        raise CorruptArchiveError("a member's header is missing")
    checksum = 0
    for progress in _unpack_member(packed, member.header_offset, header._replace(packed_size=member.compress_size)):
        if isinstance(progress, Chunk):
            checksum = zlib.crc32(progress.data, checksum)
        yield progress
    if checksum != member.CRC:
        raise CorruptArchiveError("its checksum is wrong")


def _salvage(packed: Bytes) -> Iterator[Progress]:
    """With no directory to choose from, give every member that can be found, one after another."""
    position = 0
    while (header := _read_header(packed, position)) and not header.flags & _ENCRYPTED_FLAG:
        if header.flags & _SIZE_FOLLOWS_FLAG:
            header = header._replace(packed_size=packed.size)
        end = yield from _unpack_member(packed, position, header)
        gap = packed.read(end, _LONGEST_DESCRIPTOR + len(_LOCAL_SIGNATURE)).find(_LOCAL_SIGNATURE)
        if gap < 0:
            break
        position = end + gap
    yield Wait(is_cut=True)


def _read_header(packed: Bytes, offset: int) -> _Header | None:
    data = packed.read(offset, _LOCAL_HEADER.size) if 0 <= offset < packed.size else b""
    if len(data) < _LOCAL_HEADER.size or not data.startswith(_LOCAL_SIGNATURE):
        return None
    return _Header(*_LOCAL_HEADER.unpack(data))


def _unpack_member(packed: Bytes, offset: int, header: _Header) -> Generator[Progress, None, int]:
    """Unpack the member whose header is at `offset`, and return the offset of its end."""
    start = min(offset + _LOCAL_HEADER.size + header.name_size + header.extra_size, packed.size)
    if header.method in _METHODS:
        return (yield from unpack_stream(packed, _METHODS[header.method], start))
    if header.method != zipfile.ZIP_STORED:
        raise CorruptArchiveError(f"unknown method {header.method}")
    end = min(start + header.packed_size, packed.size)
    for position in range(start, end, _COPY_SIZE):
        yield Chunk(packed.read(position, min(_COPY_SIZE, end - position)), position)
    return end


class _FileView(io.RawIOBase):
    """Positioned bytes as the seekable file that `zipfile` wants."""

    def __init__(self, content: Bytes) -> None:
        self._content = content
        self._position = 0

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        origin = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._content.size}[whence]
        if origin + offset < 0:
            raise OSError("seek before the start")
        self._position = origin + offset
        return self._position

    def read(self, size: int = -1, /) -> bytes:
        rest = self._content.size - self._position
        data = self._content.read(self._position, rest if size < 0 else min(size, rest)) if rest > 0 else b""
        self._position += len(data)
        return data
