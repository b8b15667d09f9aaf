import gzip
from contextlib import ExitStack, closing

import pytest

from tests.source.runs.run_reader import RunReader
from tests.source.samples import tarred, write_files, zipped
from viewer.source import SourceOptions, open_input

ARCHIVERS = {"zip": zipped, "tar": tarred, "tar.gz": lambda files: gzip.compress(tarred(files), 1)}


@pytest.fixture
def open_run():
    """Open a path, read what it holds so far, and close it after the test."""
    with ExitStack() as inputs:

        def open_reader(path, **options):
            reader = RunReader(inputs.enter_context(closing(open_input(path, SourceOptions(**options)))))
            reader.catch_up()
            return reader

        yield open_reader


@pytest.fixture(params=["folder", *ARCHIVERS])
def save_run(request, tmp_path, write_log):
    """Save some files in each of the forms that a run comes in."""
    archiver = ARCHIVERS.get(request.param)
    return lambda files: write_log(archiver(files), "run") if archiver else write_files(tmp_path / "run", files)
