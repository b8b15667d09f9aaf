"""A read gives the bytes that were found, or fails."""

import errno
import gzip
import os
import pickle

import pytest

from tests.source.reader import append, numbered_lines
from viewer.index import Scanner
from viewer.source import SourceChangedError, SourceError, stored

TEXT = numbered_lines(20_000)


def test_reading_what_was_cut_off_fails_and_the_next_poll_restarts(write_log, follow):
    path = write_log(TEXT)
    source = follow(path).source
    os.truncate(path, 100)
    with pytest.raises(SourceChangedError, match=f"{path.name}: the file was truncated"):
        source.read(50, 100)
    path.write_bytes(TEXT)
    update = source.poll()
    assert (update.restarted, [notice.offset for notice in update.notices]) == (True, [0])
    assert source.read(50, 100) == TEXT[50:150]


@pytest.mark.parametrize(("content", "change"), [(TEXT[:-1], "truncated"), (TEXT.upper() * 2, "overwritten")], ids="ab")
def test_a_check_passes_an_append_and_fails_a_rewrite(write_log, follow, content, change):
    path = write_log(TEXT)
    source = follow(path).source
    append(path, b"more\n")
    source.check()
    path.write_bytes(content)
    with pytest.raises(SourceChangedError, match=change):
        source.check()
    assert source.poll().restarted
    source.check()


def test_a_truncation_in_the_middle_of_a_poll_is_told_once(write_log, follow, monkeypatch):
    path = write_log(TEXT)
    reader, read_at = follow(path), stored.read_at

    def truncate_and_read(*arguments):
        os.truncate(path, 0)
        return read_at(*arguments)

    monkeypatch.setattr(stored, "read_at", truncate_and_read)
    reader.catch_up()
    reader.catch_up()
    assert [notice.text for notice in reader.notices] == ["The file was truncated: its earlier lines are gone"]


def test_lines_fail_between_the_poll_that_finds_a_rewrite_and_the_restart(write_log, follow):
    path = write_log(TEXT)
    source = follow(path).source
    scanner = Scanner(source)
    scanner.advance()
    path.write_bytes(TEXT.upper())
    assert source.poll().restarted
    with pytest.raises(SourceChangedError):
        scanner.lines.text(0)


def test_a_read_error_is_told(write_log, follow, monkeypatch):
    def fail(*_):
        raise OSError(errno.EIO, os.strerror(errno.EIO))

    source = follow(write_log(TEXT)).source
    monkeypatch.setattr(stored, "read_at", fail)
    with pytest.raises(SourceError, match=os.strerror(errno.EIO)):
        source.read(0, 10)


@pytest.mark.parametrize("store", [gzip.compress, lambda text: text.decode().encode("utf-16")], ids=["gzip", "UTF-16"])
def test_a_file_that_is_cut_during_its_conversion_restarts(write_log, follow, monkeypatch, store):
    def look_and_cut(file):
        monkeypatch.undo()
        update = file.poll()
        path.write_bytes(b"fresh\n")
        return update

    path = write_log(store(TEXT))
    monkeypatch.setattr(stored.StoredFile, "poll", look_and_cut)
    reader = follow(path)
    assert (reader.text, reader.restarts) == (b"fresh\n", 1)


def test_only_plain_bytes_of_a_named_file_have_a_place(write_log, follow):
    path = write_log("old\n")
    reader = follow(path)
    path.rename(path.with_suffix(".1"))
    append(path, b"new\n")
    reader.catch_up()
    place = pickle.loads(pickle.dumps(reader.source.locate(5, 3)))
    assert (place.path, place.offset, os.path.samestat(place.status, path.stat())) == (path.resolve(), 1, True)
    assert reader.source.modified == path.stat().st_mtime
    assert [reader.source.locate(*bounds) for bounds in [(0, 4), (2, 4), (5, 4)]] == [None] * 3
    assert follow(write_log(gzip.compress(TEXT), "packed")).source.locate(0, 10) is None
