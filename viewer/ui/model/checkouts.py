"""Find on this machine the file that a log names by its path on another."""

import os
import re
from collections import deque
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

_MOST_SEARCHED_FOLDERS = 5000
_NOT_SOURCE = re.compile(r"\.|(?:node_modules|__pycache__|venv|target)$")


def find_file(target: str, folders: Sequence[Path]) -> Path | None:
    """Ever shorter endings of the path are tried under each folder: first under those whose name it holds."""
    parts = _parts(target)
    folders = sorted(folders, key=lambda folder: folder.name not in parts)
    candidates = [Path(target)] if Path(target).is_absolute() else []
    candidates += [folder.joinpath(*parts[start:]) for start in range(len(parts)) for folder in folders]
    return next((path.absolute() for path in candidates if os.path.isfile(path)), None)  # noqa: PTH113 (never raises)


def find_below(targets: Sequence[str], checkout: Path) -> dict[str, Path]:
    """For paths that count from some folder within, as Go's and Java's do. One that fits two files is left out."""
    found: dict[str, list[Path]] = {target: [] for target in targets}
    endings = {target: Path(*(part for part in _parts(target) if part != "..")) for target in targets}
    waiting = deque([checkout])
    for _ in range(_MOST_SEARCHED_FOLDERS):
        if not waiting:
            break
        with suppress(OSError), os.scandir(folder := waiting.popleft()) as entries:
            names = set()
            for entry in entries:
                names.add(entry.name)
                if entry.is_dir(follow_symlinks=False) and not _NOT_SOURCE.match(entry.name):
                    waiting.append(Path(entry))
            for target, ending in endings.items():
                if ending.name in names and (folder / ending.name).parts[-len(ending.parts) :] == ending.parts:
                    found[target].append(folder / ending.name)
    return {target: paths[0].absolute() for target, paths in found.items() if len(paths) == 1}


def _parts(target: str) -> list[str]:
    return [part for part in re.split(r"[\\/]+", target) if part and not part.endswith(":")]
