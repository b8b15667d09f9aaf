from contextlib import ExitStack, closing

import pytest

from tests.source.reader import Reader
from viewer.source import SourceOptions, open_source


@pytest.fixture
def follow():
    """Open a path, read what it holds so far, and close it after the test."""
    with ExitStack() as readers:

        def open_reader(path, **options):
            reader = readers.enter_context(closing(Reader(open_source(path, SourceOptions(**options)))))
            reader.catch_up()
            return reader

        yield open_reader
