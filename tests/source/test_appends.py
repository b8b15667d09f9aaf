"""However a log's bytes are split into appends, following it gives what opening the final file gives."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.source.reader import read_bytes, read_in_appends
from tests.source.samples import FLATTENED, PACKERS, RUSSIAN

TEXT = "\x1b[31mthé 茶 🍵\x1b[0m\r\n10%\r100%\nlast line"
SAMPLES = {
    **{name: TEXT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32")},
    "CR": b"one\rtwo\rthree\r",
    "CR, then LF": b"one\rtwo\rthree\r\nfour",
    "Windows-1252": "plain\ndéjà vu à côté\n".encode("cp1252"),
    "Windows-1251": f"plain\n{RUSSIAN}\n".encode("cp1251"),
    "flattened": FLATTENED,
    "flattened, then more lines": FLATTENED + b"\nmore\n",
    "flattened, in several windows": b" ".join([FLATTENED] * 70),
    **{name: pack(TEXT.encode("utf-16")) for name, pack in PACKERS.items()},
    "gzip members": PACKERS["gzip"](b"one\n") + PACKERS["gzip"](b"two\n"),
}
PIECES = [b"a", b" ", b"\n", b"\r", b"\0", b"\xff\xfe", b"\xef\xbb\xbf", b"\xc3\xa9", b"\xe9", b"b\0c\0", FLATTENED]


def assert_following_equals_opening(path, data, cuts):
    followed, opened = read_in_appends(path, data, cuts), read_bytes(data)
    assert (followed.text, followed.info) == (opened.text, opened.info)


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=15)
@given(choices=st.data())
def test_each_kind_of_log(tmp_path, name, choices):
    data = SAMPLES[name]
    cuts = choices.draw(st.lists(st.integers(0, len(data)), min_size=1, max_size=6))
    assert_following_equals_opening(tmp_path / "test.log", data, cuts)


@pytest.mark.parametrize("name", [name for name, data in SAMPLES.items() if len(data) < 500])
def test_byte_by_byte(tmp_path, name):
    assert_following_equals_opening(tmp_path / "test.log", SAMPLES[name], range(len(SAMPLES[name])))


@given(st.lists(st.sampled_from(PIECES), max_size=12).map(b"".join), st.data())
def test_any_mixture(tmp_path, data, choices):
    cuts = choices.draw(st.lists(st.integers(0, len(data)), max_size=6))
    assert_following_equals_opening(tmp_path / "test.log", data, cuts)
