"""Open a log by name or from memory."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import BinaryIO

from viewer.source.base import Notice, Source, SourceError, SourceInfo, SourceOptions, Update
from viewer.source.spool import private_file

ENCODINGS = ("UTF-8", "UTF-16LE", "UTF-16BE", "Windows-1252")
_DETECT = SourceOptions()


class _PlainFile:
    def __init__(self, file: BinaryIO) -> None:
        self._file = file
        self.size = 0
        self.info = SourceInfo()

    def read(self, offset: int, size: int) -> bytes:
        try:
            return os.pread(self._file.fileno(), max(0, min(size, self.size - offset)), offset)
        except (OSError, ValueError):
            return b""

    def poll(self) -> Update:
        before, self.size = self.size, os.fstat(self._file.fileno()).st_size
        if self.size < before:
            return Update(restarted=True, notices=(Notice("The file was truncated: its earlier lines are gone", 0),))
        return Update()

    def reconfigure(self, options: SourceOptions) -> None:
        pass

    def watch(self, wake: Callable[[], None]) -> None:
        pass

    def close(self) -> None:
        self._file.close()


def open_source(path: str | os.PathLike[str], options: SourceOptions = _DETECT) -> Source:
    try:
        return _PlainFile(Path(path).open("rb", buffering=0))
    except OSError as error:
        raise SourceError(f"{path}: {error.strerror}") from error


def source_from_bytes(data: bytes, options: SourceOptions = _DETECT) -> Source:
    file = private_file()
    file.write(data)
    return _PlainFile(file)


def list_members(path: str | os.PathLike[str]) -> list[str]:
    return []
