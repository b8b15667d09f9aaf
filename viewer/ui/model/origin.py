"""Where a tab's log comes from, and how it is to be read."""

import contextlib
import os
from dataclasses import dataclass, field
from pathlib import Path

from viewer.engine_options import source_options
from viewer.options import Options
from viewer.source import SourceOptions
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
    zone: str | None = None  # of timestamps that name none
    shift: int = 0  # microseconds by which its clock is corrected
    against: Path | None = None  # the baseline to compare with
    against_siblings: bool = False  # compare a run's failed jobs with those that passed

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
        against = value_of(stored, "against", "")
        return cls(
            path=Path(value_of(stored, "path", "")),
            options=options,
            format=value_of(stored, "format", "") or None,
            jobs=tuple(items_of(stored, "jobs", str)),
            zone=value_of(stored, "zone", "") or None,
            shift=value_of(stored, "shift", 0),
            against=Path(against) if against else None,
            against_siblings=value_of(stored, "against_siblings", False),
        )

    def to_json(self) -> dict[str, object]:
        return {
            "path": str(self.path),
            **self.options._asdict(),
            "format": self.format,
            "jobs": self.jobs,
            "zone": self.zone,
            "shift": self.shift,
            "against": str(self.against) if self.against and self.against.is_absolute() else None,
            "against_siblings": self.against_siblings,
        }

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
