"""Private scratch files, for input that cannot be read where it lies."""

from typing import BinaryIO

from viewer.folders import cache_folder
from viewer.source.base import SourceError


def private_file() -> BinaryIO:
    """An unbuffered file that only this user can read, gone once it is closed or the process dies."""
    import tempfile

    try:
        # The cache folder comes first because the temporary folder is often RAM.
        folder = cache_folder()
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        return tempfile.TemporaryFile(buffering=0, dir=folder)
    except OSError:
        try:
            return tempfile.TemporaryFile(buffering=0)
        except OSError as error:
            raise SourceError(f"cannot create a spool file: {error.strerror}") from error
