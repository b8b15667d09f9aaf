"""The compression formats: how each is recognised, and one way to drive their decompressors."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, Protocol

SIGNATURE_SIZE = 10
ZIP = "zip"

_SIGNATURES = {
    "gzip": rb"\x1f\x8b\x08",
    "bzip2": rb"BZh[1-9](?:1AY&SY|\x17rE8P\x90)",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18",
    ZIP: rb"PK\x03\x04|PK\x05\x06",
}
_OUTPUT_SIZE = 1 << 20
# zstandard cannot limit its output, and four bytes can unpack to 128 KiB. So its input is rationed instead.
_ZSTD_INPUT_SIZE = 512


def detect_compression(head: bytes) -> str | None:
    return next((name for name, signature in _SIGNATURES.items() if re.match(signature, head)), None)


class Decompressor(Protocol):
    """What the decompressors of all the libraries share."""

    @property
    def eof(self) -> bool: ...

    @property
    def unused_data(self) -> bytes: ...


class Unpacker(NamedTuple):
    """A decompressor for one compressed stream."""

    state: Decompressor
    feed: Callable[[bytes], Iterator[bytes]]  # unpacks all that it is given, in pieces of bounded size
    error: type[Exception]  # what `feed` raises for corrupt data
    input_size: int = 64 << 10


def new_unpacker(method: str) -> Unpacker:
    """`method` is a name from `detect_compression` other than zip, or "deflate", which zip members use."""
    if method in ("gzip", "deflate"):
        return _zlib_unpacker(has_header=method == "gzip")
    if method == "zstd":
        return _zstd_unpacker()
    return _buffering_unpacker(method)


def _zlib_unpacker(has_header: bool) -> Unpacker:
    from zlib_ng import zlib_ng as zlib  # up to three times as fast as the standard library's

    state = zlib.decompressobj(16 + zlib.MAX_WBITS if has_header else -zlib.MAX_WBITS)

    def feed(data: bytes) -> Iterator[bytes]:
        while not state.eof and (piece := state.decompress(data, _OUTPUT_SIZE)):
            yield piece
            data = state.unconsumed_tail

    return Unpacker(state, feed, zlib.error)  # type: ignore[arg-type]  # its stub calls the class an instance


def _buffering_unpacker(method: str) -> Unpacker:
    import bz2
    import lzma

    state = bz2.BZ2Decompressor() if method == "bzip2" else lzma.LZMADecompressor()

    def feed(data: bytes) -> Iterator[bytes]:
        while not state.eof and (piece := state.decompress(data, _OUTPUT_SIZE // 4)):
            yield piece
            data = b""

    return Unpacker(state, feed, OSError if method == "bzip2" else lzma.LZMAError)


def _zstd_unpacker() -> Unpacker:
    import zstandard

    # The largest window admits files made with `zstd --long`.
    state = zstandard.ZstdDecompressor(max_window_size=1 << zstandard.WINDOWLOG_MAX).decompressobj()

    def feed(data: bytes) -> Iterator[bytes]:
        yield state.decompress(data)

    return Unpacker(state, feed, zstandard.ZstdError, _ZSTD_INPUT_SIZE)
