"""Bytes in: files, pipes, archives, encodings, line recovery and watching for change."""

from viewer.source.base import (
    BinaryFileError,
    Bytes,
    FilePlace,
    Notice,
    Readable,
    Source,
    SourceChangedError,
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
    "Bytes",
    "FilePlace",
    "Notice",
    "Readable",
    "Source",
    "SourceChangedError",
    "SourceError",
    "SourceInfo",
    "SourceOptions",
    "Update",
    "list_members",
    "open_source",
    "source_from_bytes",
]
