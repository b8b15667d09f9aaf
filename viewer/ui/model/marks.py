"""The marked lines of one log."""

import hashlib
from collections.abc import Callable, Mapping

from viewer.index import Lines

MarkChanges = Mapping[int, str | None]  # a line's fingerprint, or None where its mark is gone


class Marks:
    """Marked lines, each shown only while its fingerprint fits: files get replaced."""

    def __init__(self, fingerprints: Mapping[int, str], save: Callable[[MarkChanges], None] = lambda _: None) -> None:
        self._fingerprints = fingerprints
        self._save = save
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

    def _set(self, changes: MarkChanges) -> None:
        self._fingerprints = {line: each for line, each in {**self._fingerprints, **changes}.items() if each}
        self._fits.update({line: fingerprint is not None for line, fingerprint in changes.items()})
        self._save(changes)


def digest(data: bytes) -> str:
    return hashlib.blake2b(data, digest_size=12).hexdigest()


def _fingerprint(lines: Lines, line: int) -> str:
    """The lines above count too, or a blank line would fit anywhere."""
    return digest("\n".join(lines.texts(max(0, line - 2), line + 1)).encode())
