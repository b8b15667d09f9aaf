"""Keep in the cache folder what is slow to make at each start. Losing it, or any part of it, only costs time."""

import contextlib
import os
import threading
import zlib
from collections.abc import Callable
from pathlib import Path

from viewer.support.folders import cache_folder

_MOST_FILES = 40
_CHECKSUM_BYTES = 4


def cached(recipe: bytes, make: Callable[[], bytes]) -> bytes:
    """What `make` returns, now or in an earlier run. `recipe` holds everything on which that depends."""
    path = cache_folder() / "compiled" / _checksum(recipe).hex()
    with contextlib.suppress(OSError):
        stored = path.read_bytes()
        checksum, content = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if content.startswith(recipe) and checksum == _checksum(content):
            return content[len(recipe) :]
    made = make()
    with contextlib.suppress(OSError):
        _store(path, _checksum(recipe + made) + recipe + made)
    return made


def _checksum(data: bytes) -> bytes:
    return zlib.crc32(data).to_bytes(_CHECKSUM_BYTES)


def _store(path: Path, data: bytes) -> None:
    path.parent.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    draft = path.with_suffix(f".{os.getpid()}-{threading.get_ident()}")
    draft.write_bytes(data)
    draft.replace(path)
    for old in sorted(path.parent.iterdir(), key=lambda each: each.stat().st_mtime)[:-_MOST_FILES]:
        old.unlink()
