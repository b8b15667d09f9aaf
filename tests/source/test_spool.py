import errno
import gzip
import io
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path

import pytest

from tests.source.reader import numbered_lines
from viewer.source import spool

TEXT = numbered_lines(1000) * 200
HOLD_OPEN = """
import sys
from viewer.source import open_source
source = open_source(sys.argv[1])
source.poll()
print(source.size, flush=True)
input()
"""


@pytest.fixture
def nearly_full_disk(monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=spool.DISK_RESERVE - 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    monkeypatch.setattr(spool, "DISK_CHECK_INTERVAL", 1 << 20)


@pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")
def test_a_spool_is_private_and_nameless_so_a_kill_leaves_nothing(write_log, home):
    command = [sys.executable, "-c", HOLD_OPEN, write_log(gzip.compress(b"secret\n"))]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"7\n"
        (held,) = [file for file in Path(f"/proc/{process.pid}/fd").iterdir() if home in file.readlink().parents]
        status = held.stat()
        process.kill()
    assert (stat.S_IMODE(status.st_mode), status.st_nlink) == (0o600, 0)
    assert stat.S_IMODE((home / "cache").stat().st_mode) == 0o700
    assert not list((home / "cache").iterdir())


def test_a_plain_file_needs_no_spool(write_log, follow, home):
    assert follow(write_log("thé\r\n")).text.decode() == "thé\r\n"
    assert not home.exists()


def test_the_temporary_folder_stands_in_for_an_unusable_cache_folder(write_log, follow, home):
    home.write_text("a file, not a folder")
    assert follow(write_log(gzip.compress(b"text"))).text == b"text"


@pytest.mark.usefixtures("nearly_full_disk")
@pytest.mark.parametrize("store", [gzip.compress, lambda text: text.decode().encode("utf-16")], ids=["gzip", "UTF-16"])
def test_spooling_stops_before_the_disk_is_full(write_log, follow, store):
    reader = follow(write_log(store(TEXT)))
    assert TEXT.startswith(reader.catch_up())
    assert 1 << 20 <= len(reader.text) < len(TEXT)
    (message,) = reader.errors
    assert "nearly full" in message


@pytest.mark.skipif(sys.platform == "win32", reason="needs /dev/zero")
@pytest.mark.usefixtures("nearly_full_disk")
def test_an_endless_stream_stops_before_the_disk_is_full(follow):
    reader = follow("/dev/zero")
    assert reader.read_to_end()
    assert "nearly full" in reader.errors[0]


def test_a_failed_write_keeps_what_was_spooled(tmp_path, write_log, follow, monkeypatch):
    class SmallDisk(io.FileIO):
        def write(self, data):
            if self.tell() >= 1000:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return super().write(data[:1000])

    monkeypatch.setattr(spool, "private_file", lambda: SmallDisk(tmp_path / "spool", "w+"))
    reader = follow(write_log(gzip.compress(TEXT)))
    assert reader.text == TEXT[:1000]
    assert reader.errors == [f"Reading stopped: cannot write the spool file ({os.strerror(errno.ENOSPC)})"]
