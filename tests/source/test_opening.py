import gzip
import sys
import threading

import psutil
import pytest

from tests.source.reader import append
from viewer.source import SourceError, Update, open_source
from viewer.source.watching import Watcher


@pytest.mark.parametrize(
    ("name", "message"), [("absent.log", "absent.log: .*(No such|not found|cannot find)"), (".", "a folder, not a log")]
)
def test_what_cannot_be_opened_gets_a_message(tmp_path, name, message):
    with pytest.raises(SourceError, match=message):
        open_source(tmp_path / name)


def test_a_message_holds_no_control_character_from_the_name(tmp_path):
    with pytest.raises(SourceError) as refusal:
        open_source(tmp_path / "two\nlines\x1b]0;x\a")
    assert str(refusal.value).isprintable()


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_file_that_only_claims_to_be_empty_is_read(follow):
    assert follow("/proc/self/status").read_to_end().startswith(b"Name:")


def test_reading_past_the_end_gives_nothing_and_after_closing_fails(write_log, follow):
    source = follow(write_log("text")).source
    assert (source.read(2, 100), source.read(100, 1)) == (b"xt", b"")
    source.close()
    assert source.poll() == Update()
    with pytest.raises(SourceError, match="closed"):
        source.read(0, 4)


def test_closing_releases_every_file_and_thread(write_log, follow):
    def resources():
        process = psutil.Process()
        return process.num_handles() if sys.platform == "win32" else process.num_fds(), threading.active_count()

    path = write_log(gzip.compress("old\n".encode("utf-16")))
    Watcher(path, lambda: None).close()  # starts the one observer, which stays
    files, threads = resources()
    reader = follow(path)
    reader.source.watch(lambda: None)
    path.rename(path.with_suffix(".1"))
    append(path, b"new\n")
    assert reader.catch_up() == b"old\nnew\n"
    reader.close()
    files_left, threads_left = resources()
    assert files_left <= files
    assert threads_left <= threads
