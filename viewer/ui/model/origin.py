"""Where a tab's log comes from, and how it is to be read."""

import contextlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from viewer.document import Document
from viewer.document_reader import DocumentReader
from viewer.engine_options import source_options
from viewer.log_set import open_log, reader_of
from viewer.options import Options
from viewer.source import SourceOptions, find_members, source_from_bytes
from viewer.support.shared_files import STANDARD_INPUT
from viewer.text.controls import defuse
from viewer.ui.model.stored import items_of, value_of


@dataclass(frozen=True)
class Origin:
    """A file, a folder, standard input or pasted text, with the options for reading it."""

    path: Path | None = None  # absolute; None for standard input and for pasted text
    pasted: bytes | None = field(default=None, repr=False)
    options: SourceOptions = field(default_factory=SourceOptions)
    format: str | None = None
    jobs: tuple[str, ...] = ()  # of a run, only those whose name holds one of these

    @classmethod
    def named(cls, name: str, options: Options) -> "Origin":
        # Not resolved: a symbolic link that is repointed must be followed to its new target.
        path = None if name == STANDARD_INPUT else Path(name).absolute()
        return cls(path, None, source_options(options), options.format, tuple(options.jobs))

    @classmethod
    def from_json(cls, stored: object) -> "Origin":
        options = SourceOptions(
            encoding=value_of(stored, "encoding", "") or None,
            as_stored=value_of(stored, "as_stored", False),
            allow_binary=value_of(stored, "allow_binary", False),
            member=value_of(stored, "member", "") or None,
            rotated=value_of(stored, "rotated", False),
        )
        format, jobs = value_of(stored, "format", "") or None, tuple(items_of(stored, "jobs", str))
        return cls(Path(value_of(stored, "path", "")), None, options, format, jobs)

    def to_json(self) -> dict[str, object]:
        return {"path": str(self.path), "format": self.format, "jobs": self.jobs, **self.options._asdict()}

    @property
    def name(self) -> str:
        if self.path is None:
            return "standard input" if self.is_standard_input else "pasted log"
        return defuse(self.options.member or self.path.name or str(self.path))

    @property
    def is_standard_input(self) -> bool:
        return self.path is None and self.pasted is None

    @property
    def is_stored(self) -> bool:
        """Whether it can be opened again on another day."""
        with contextlib.suppress(OSError):
            return self.path is not None and (self.path.is_file() or self.path.is_dir())
        return False

    @property
    def stored_size(self) -> int:
        """0 where that is unknown."""
        with contextlib.suppress(OSError, ValueError):
            return self.path.stat().st_size if self.path else len(self.pasted or b"")
        return 0

    @property
    def identity(self) -> str | None:
        """What two tabs on the same log share."""
        return None if self.path is None else f"{self.path}\n{self.options.member or ''}"

    def holds(self, path: Path) -> bool:
        """Whether a file, under any of its names, is this log or lies in this run's folder."""
        own = 0 if self.is_standard_input else self.path
        with contextlib.suppress(OSError):
            if own is not None:
                status = os.stat(own)  # noqa: PTH116 (may be a descriptor)
                return any(os.path.samestat(status, each.stat()) for each in (path, *path.resolve().parents))
        return False

    def open(self, is_cancelled: Callable[[], bool]) -> DocumentReader[Document]:
        if self.pasted is not None:
            return reader_of(find_members(source_from_bytes(self.pasted, self.options)), self.format, use_pool=True)
        path = self.path or STANDARD_INPUT
        return open_log(path, self.options, self.format, jobs=self.jobs, use_pool=True, is_cancelled=is_cancelled)
