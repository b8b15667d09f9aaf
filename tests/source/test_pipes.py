import os
import socket
import subprocess
import sys
import threading

import pytest

from tests.source.reader import PATIENCE_SECONDS, numbered_lines, wait_until
from tests.source.samples import BUILD, FLATTENED, PACKERS
from viewer.source import SourceOptions, list_members

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs named pipes")

COPY_STANDARD_INPUT = """
import sys
from tests.source.reader import Reader
from viewer.source import open_source
sys.stdout.buffer.write(Reader(open_source("-")).read_to_end())
"""


@pytest.fixture
def fifo(tmp_path):
    os.mkfifo(tmp_path / "fifo")
    return tmp_path / "fifo"


def test_a_pipe_opens_before_its_writer_and_streams_live(fifo, follow):
    assert list_members(fifo) == []
    reader = follow(fifo)
    woken = threading.Event()
    reader.source.watch(woken.set)
    with fifo.open("wb", buffering=0) as writer:
        writer.write(b"one\ntw")
        assert woken.wait(PATIENCE_SECONDS)
        assert (reader.catch_up(), reader.is_streaming) == (b"one\ntw", True)
        writer.write(b"o\n")
    assert (reader.read_to_end(), reader.notices) == (b"one\ntwo\n", [])


def test_the_writer_never_waits_for_a_poll(fifo, follow):
    reader = follow(fifo)
    text = numbered_lines(1000) * 300
    fifo.write_bytes(text)
    assert reader.read_to_end() == text


@pytest.mark.parametrize("name", PACKERS)
def test_a_pause_in_a_packed_stream_is_not_a_cut(fifo, follow, name):
    reader = follow(fifo)
    woken = threading.Event()
    reader.source.watch(woken.set)
    packed = PACKERS[name](FLATTENED)
    with fifo.open("wb", buffering=0) as writer:
        writer.write(packed[:100])
        assert woken.wait(PATIENCE_SECONDS)
        reader.catch_up()
        writer.write(packed[100:])
    assert (reader.read_to_end().decode(), reader.notices) == (BUILD, [])


def test_a_packed_stream_that_ends_early_is_reported(fifo, follow):
    reader = follow(fifo)
    fifo.write_bytes(PACKERS["gzip"](b"one\n")[:-4])
    assert reader.read_to_end() == b"one\n"
    assert "cut short" in reader.errors[0]


def test_what_came_through_a_pipe_can_be_read_another_way(fifo, follow):
    reader = follow(fifo)
    fifo.write_bytes(FLATTENED)
    assert reader.read_to_end().decode() == BUILD
    reader.source.reconfigure(SourceOptions(as_stored=True))
    assert reader.catch_up() == FLATTENED


@pytest.mark.parametrize(("rest", "text"), [(b"", BUILD.encode() + b"\n"), (b"next\n", FLATTENED + b"\nnext\n")])
def test_a_first_line_that_looks_flattened_waits_for_what_follows(fifo, follow, rest, text):
    reader = follow(fifo)
    with fifo.open("wb", buffering=0) as writer:
        writer.write(FLATTENED + b"\n")
        reader.wait_until(lambda: reader.info.flattened)
        assert reader.text == b""
        writer.write(rest)
    assert (reader.read_to_end(), reader.restarts) == (text, 0)


def test_closing_ends_the_thread_of_a_silent_pipe(fifo, follow):
    before = set(threading.enumerate())
    reader = follow(fifo)
    with fifo.open("wb"):
        reader.close()
        wait_until(lambda: set(threading.enumerate()) <= before)


def test_standard_input_may_be_a_pipe_a_socket_or_the_rest_of_a_file(write_log, pytestconfig):
    def copy(**how):
        command = [sys.executable, "-c", COPY_STANDARD_INPUT]
        return subprocess.run(command, stdout=subprocess.PIPE, check=True, cwd=pytestconfig.rootpath, **how).stdout

    assert copy(input=b"one\ntwo\n") == b"one\ntwo\n"
    ours, theirs = socket.socketpair()
    with ours, theirs:
        ours.sendall(b"by socket\n")
        ours.shutdown(socket.SHUT_WR)
        assert copy(stdin=theirs) == b"by socket\n"
    with write_log("one\ntwo\n").open("rb", buffering=0) as file:
        assert copy(stdin=file) == b"one\ntwo\n"
        file.seek(4)
        assert copy(stdin=file) == b"two\n"
