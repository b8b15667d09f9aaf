"""Bytes in: files, pipes, archives, encodings, line recovery and watching for change."""

from viewer.source.base import (
    BinaryFileError,
    Notice,
    Readable,
    Source,
    SourceError,
    SourceInfo,
    SourceOptions,
    Update,
)
from viewer.source.encoding import ENCODINGS
from viewer.source.opening import list_members, open_source, source_from_bytes

__all__ = [
    "ENCODINGS",
    "BinaryFileError",
    "Notice",
    "Readable",
    "Source",
    "SourceError",
    "SourceInfo",
    "SourceOptions",
    "Update",
    "list_members",
    "open_source",
    "source_from_bytes",
]
