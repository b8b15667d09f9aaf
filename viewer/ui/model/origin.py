"""Where a tab's log comes from, and how it is to be read."""

import contextlib
import os
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from viewer.source import Source, SourceOptions, open_source, source_from_bytes
from viewer.support.shared_files import STANDARD_INPUT
from viewer.text.controls import defuse
from viewer.ui.model.stored import value_of


@dataclass(frozen=True)
class Origin:
    """A file, standard input or pasted text, with the options for reading it."""

    path: Path | None = None  # absolute; None for standard input and for pasted text
    pasted: bytes | None = field(default=None, repr=False)
    options: SourceOptions = field(default_factory=SourceOptions)
    format: str | None = None

    @classmethod
    def named(cls, name: str, options: SourceOptions | None = None, format: str | None = None) -> "Origin":
        # Not resolved: a symbolic link that is repointed must be followed to its new target.
        path = None if name == STANDARD_INPUT else Path(name).absolute()
        return cls(path, None, options or SourceOptions(), format)

    @classmethod
    def from_json(cls, stored: object) -> "Origin":
        options = SourceOptions(
            encoding=value_of(stored, "encoding", "") or None,
            as_stored=value_of(stored, "as_stored", False),
            allow_binary=value_of(stored, "allow_binary", False),
            member=value_of(stored, "member", "") or None,
        )
        return cls(Path(value_of(stored, "path", "")), None, options, value_of(stored, "format", "") or None)

    def to_json(self) -> dict[str, object]:
        return {"path": str(self.path), "format": self.format, **self.options._asdict()}

    @property
    def name(self) -> str:
        if self.path is None:
            return "standard input" if self.is_standard_input else "pasted log"
        return defuse(self.options.member or self.path.name or str(self.path))

    @property
    def is_standard_input(self) -> bool:
        return self.path is None and self.pasted is None

    @property
    def is_stored_file(self) -> bool:
        """Whether it can be opened again on another day."""
        return self.path is not None and os.path.isfile(self.path)  # noqa: PTH113 (Path.is_file can raise)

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

    def with_options(self, **options: Any) -> "Origin":
        return replace(self, options=self.options._replace(**options))

    def open(self) -> Source:
        if self.pasted is not None:
            return source_from_bytes(self.pasted, self.options)
        return open_source(self.path or STANDARD_INPUT, self.options)
