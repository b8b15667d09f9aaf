"""List a tar archive. `tarfile` reads the headers, and the data is read where it lies."""

import contextlib
import tarfile

from viewer.source.archives import Archive, Entry, FileView, Slice, check_file_count, copy_bytes
from viewer.source.stored import Bytes
from viewer.source.unpacking import TAR


def list_tar(packed: Bytes) -> Archive:
    entries: list[Entry] = []
    end = 0  # of the last file
    has_gap = False

    def is_padding(offset: int) -> bool:
        return Slice(packed, offset, tarfile.BLOCKSIZE).read(0, tarfile.BLOCKSIZE) == bytes(tarfile.BLOCKSIZE)

    # With `ignore_zeros`, the search for headers goes on past damage, and into an archive that was appended.
    with (
        contextlib.suppress(tarfile.TarError, OSError, ValueError, IndexError, RecursionError),
        tarfile.TarFile(fileobj=FileView(packed), ignore_zeros=True, encoding="utf-8", errors="replace") as archive,
    ):
        for count, member in enumerate(archive, 1):
            check_file_count(count)
            has_gap |= 0 < end < member.offset and not is_padding(end)
            end = archive.offset
            if member.isfile():
                data = Slice(packed, member.offset_data, member.size)
                obstacle = "is stored sparse; unpack it first" if member.issparse() else None
                entries.append(Entry(member.name.removeprefix("./"), member.size, data, copy_bytes, obstacle))
    return Archive(TAR, entries, is_cut=has_gap or not is_padding(end))
