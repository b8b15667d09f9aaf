"""The marked lines of one log."""

from __future__ import annotations

import hashlib
import os
import re
from pathlib import Path
from typing import TYPE_CHECKING

from viewer.ui.storage.json_file import JsonFile, Notify, value_of

if TYPE_CHECKING:  # the store is opened before the engine is loaded
    from viewer.index import Lines

_LINE_NUMBER = re.compile("[1-9][0-9]{0,17}")


def marks_file(folder: Path, identity: str, notify: Notify) -> JsonFile:
    return JsonFile(folder / f"{_digest(os.fsencode(identity))}.json", notify)


class Marks:
    """Each mark holds a fingerprint of its line, and is shown only while that fits: files get replaced."""

    def __init__(self, file: JsonFile | None) -> None:
        self._file = file
        self._fingerprints = _read_marks(file.read()) if file else {}
        self._fits: dict[int, bool] = {}
        self._generation: int | None = None

    def shown(self, lines: Lines) -> frozenset[int]:
        if lines.generation != self._generation:
            self._generation, self._fits = lines.generation, {}
        for line, fingerprint in self._fingerprints.items():
            if line < len(lines) and not self._fits.get(line) and (line not in self._fits or line >= len(lines) - 1):
                self._fits[line] = _fingerprint(lines, line) == fingerprint
        return frozenset(line for line, fits in self._fits.items() if fits)

    def toggle(self, lines: Lines, line: int) -> None:
        self._set({line: None if line in self.shown(lines) else _fingerprint(lines, line)})

    def clear(self) -> None:
        self._set(dict.fromkeys(self._fingerprints))

    def _set(self, changes: dict[int, str | None]) -> None:
        self._fingerprints = _changed(self._fingerprints, changes)
        self._fits.update({line: fingerprint is not None for line, fingerprint in changes.items()})
        if self._file:
            with self._file.changing() as stored:
                stored["marks"] = {str(line + 1): each for line, each in _changed(_read_marks(stored), changes).items()}


def _changed(marks: dict[int, str], changes: dict[int, str | None]) -> dict[int, str]:
    return {line: fingerprint for line, fingerprint in {**marks, **changes}.items() if fingerprint}


def _read_marks(stored: object) -> dict[int, str]:
    marks: dict[str, object] = value_of(stored, "marks", {})
    return {
        int(key) - 1: value for key, value in marks.items() if _LINE_NUMBER.fullmatch(key) and isinstance(value, str)
    }


def _fingerprint(lines: Lines, line: int) -> str:
    """The lines above count too, or a blank line would fit anywhere."""
    return _digest("\n".join(lines.texts(max(0, line - 2), line + 1)).encode())


def _digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()
