"""Open a log by name or from memory. Nothing is read here: that is left to `Source.poll`."""

import contextlib
import os
import stat
from pathlib import Path
from typing import BinaryIO

from viewer.source.base import Source, SourceError, SourceOptions
from viewer.source.following import Alarm, FollowedSource, checked_options
from viewer.source.pipe import Pipe
from viewer.source.rotation import NameTracker
from viewer.source.spool import private_file, write_all
from viewer.source.stored import StoredFile
from viewer.source.unpacking import SIGNATURE_SIZE, ZIP, detect_packing
from viewer.support.shared_files import STANDARD_INPUT, open_shared

_DETECT = SourceOptions()


def open_source(path: str | os.PathLike[str], options: SourceOptions = _DETECT) -> Source:
    """Open a file, a named pipe, or standard input for "-". Never waits."""
    is_standard_input = os.fspath(path) == STANDARD_INPUT
    name = "standard input" if is_standard_input else _printable(os.fspath(path))
    options = checked_options(name, options)
    if not is_standard_input and os.path.isdir(path):  # noqa: PTH112 (Path.is_dir can raise)
        raise SourceError(f"{name}: this is a folder, not a log")
    try:
        with contextlib.ExitStack() as on_failure:
            file = os.fdopen(os.dup(0), "rb", buffering=0) if is_standard_input else open_shared(Path(path))
            on_failure.enter_context(file)
            source = _follow(name, file, options, None if is_standard_input else Path(path))
            on_failure.pop_all()
    except OSError as error:
        raise SourceError(f"{name}: {error.strerror}") from error
    return source


def source_from_bytes(data: bytes, options: SourceOptions = _DETECT) -> Source:
    """A log that is already in memory, such as pasted text. It is read just as a file would be."""
    name = "the log"
    options = checked_options(name, options)
    file = private_file()
    try:
        write_all(file, data)
    except OSError as error:
        file.close()
        raise SourceError(f"cannot write a spool file: {error.strerror}") from error
    return FollowedSource(name, [(StoredFile(name, file), None)], options)


def list_members(path: str | os.PathLike[str]) -> list[str]:
    """The logs of a zip archive, for `SourceOptions.member`. Empty for anything else, readable or not."""
    try:
        # Merely opening a named pipe would release its writer.
        if os.fspath(path) == STANDARD_INPUT or not Path(path).is_file():
            return []
        with contextlib.closing(StoredFile(str(path), open_shared(Path(path)))) as file:
            if detect_packing(file.read(0, SIGNATURE_SIZE)) != ZIP:
                return []
            from viewer.source.zip_archive import list_logs

            file.poll()
            return [member.filename for member in list_logs(file) or ()]
    except (OSError, SourceError):
        return []


def _follow(name: str, file: BinaryIO, options: SourceOptions, path: Path | None) -> Source:
    alarm = Alarm()
    if _is_random_access(file):
        stored = StoredFile(name, file, path)
        return FollowedSource(name, [(stored, None)], options, alarm, NameTracker(path, stored) if path else None)
    return FollowedSource(name, [(Pipe(file, alarm), None)], options, alarm)


def _is_random_access(file: BinaryIO) -> bool:
    status = os.fstat(file.fileno())
    # Standard input may be a file of which the shell has read a part.
    if not stat.S_ISREG(status.st_mode) or file.tell() > 0:
        return False
    if status.st_size > 0:
        return True
    # The files of /proc have content but claim to be empty.
    has_content = bool(file.read(1))
    file.seek(0)
    return not has_content or os.fstat(file.fileno()).st_size > 0


def _printable(name: str) -> str:
    """A file's name may hold line ends and terminal escapes, and a message must not."""
    return name if name.isprintable() else repr(name)
