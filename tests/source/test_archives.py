import gzip
import lzma
import random
import zipfile
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.source.reader import numbered_lines, read_bytes
from tests.source.samples import PACKERS, STREAMS, zipped
from viewer.source import BinaryFileError, SourceError, SourceOptions, list_members, source_from_bytes, unpacking

# Hard to compress, and long enough for several blocks of every format.
TEXT = b"".join(b"%d %x\n" % (number, random.Random(number).getrandbits(96)) for number in range(12_000))


@pytest.mark.parametrize("name", PACKERS)
@pytest.mark.parametrize("text", [TEXT, b"", b"a line that packs well\n" * 200_000], ids=["usual", "empty", "dense"])
def test_a_format_is_known_by_its_content(name, text):
    reader = read_bytes(PACKERS[name](text))
    assert reader.text == text
    assert (reader.info.compression, reader.notices) == (name, [])


@pytest.mark.parametrize("start", [b"BZh9 is a word\n", b"PK is a name\n", b"\x1f"])
def test_text_that_resembles_a_signature_is_text(write_log, follow, start):
    assert follow(write_log(start, "build.log.gz")).text == start


@pytest.mark.parametrize("name", STREAMS)
def test_joined_and_padded_streams_are_all_read(name):
    pack = STREAMS[name]
    reader = read_bytes(pack(b"one\n") + pack(b"") + pack(b"two\n") + bytes(8000) + pack(b"three\n") + bytes(4))
    assert (reader.text, reader.notices) == (b"one\ntwo\nthree\n", [])


@pytest.mark.parametrize("name", STREAMS)
def test_rubbish_after_a_stream_is_reported(name):
    reader = read_bytes(STREAMS[name](b"one\n") + b"this is not packed at all")
    assert reader.text == b"one\n"
    assert "corrupt" in reader.errors[0]


@pytest.mark.parametrize("name", PACKERS)
def test_a_cut_archive_shows_what_it_holds_and_says_so_once(write_log, follow, name):
    packed = PACKERS[name](TEXT)
    reader = follow(write_log(packed[: len(packed) * 3 // 4]))
    assert TEXT.startswith(reader.catch_up())
    assert len(reader.text) > len(TEXT) / 2
    assert reader.errors == [f"The {name} archive is cut short: this is all that could be read"]


@pytest.mark.parametrize("name", PACKERS)
def test_a_corrupt_archive_shows_what_precedes_the_damage(name):
    packed = bytearray(PACKERS[name](TEXT))
    damage = len(packed) * 3 // 4
    packed[damage : damage + 64] = b"\xff" * 64
    reader = read_bytes(packed)
    assert reader.text.startswith(TEXT[: len(TEXT) // 2])
    assert len(reader.errors) == 1


def test_every_byte_before_the_damage_is_saved():
    packer = zlib.compressobj(wbits=31)
    reader = read_bytes(packer.compress(TEXT) + packer.flush(zlib.Z_FULL_FLUSH) + b"\xff" * 100)
    assert reader.text == TEXT
    assert "corrupt" in reader.errors[0]


@given(st.sampled_from(sorted(PACKERS)), st.data())
def test_any_damage_gives_a_message_or_the_right_text(name, data):
    text = numbered_lines(20)
    packed = bytearray(PACKERS[name](text))
    packed[data.draw(st.integers(10, len(packed) - 1))] ^= data.draw(st.integers(1, 255))
    try:
        reader = read_bytes(packed, allow_binary=True)
    except SourceError:
        return
    assert reader.errors or reader.text == text


@pytest.mark.parametrize("pack", [zlib.compress, lambda text: lzma.compress(text, lzma.FORMAT_ALONE, preset=0)])
def test_bare_streams_are_unpacked(pack):
    assert read_bytes(pack(TEXT)).text == TEXT


@pytest.mark.parametrize(
    ("signature", "name"),
    [
        (b"\x02!L\x18", "legacy LZ4"),
        (b"\x1f\x9d\x90", "compress"),
        (b"LZIP\1", "lzip"),
        (b"Rar!\x1a\7", "RAR"),
        (b"7z\xbc\xaf'\x1c", "7z"),
        (b"\xff\6\0\0sNaPpY", "Snappy"),
    ],
)
def test_other_packings_are_refused_by_name(signature, name):
    with pytest.raises(BinaryFileError, match=f"packed as {name}.*unpack it first"):
        read_bytes(signature + b"mostly literal text\n" * 50)


def test_layers_of_packing_are_taken_off_up_to_a_limit():
    packed = gzip.compress(zipped({"build.log.xz": STREAMS["xz"](STREAMS["LZ4"](TEXT))}))
    assert read_bytes(packed).text == TEXT
    with pytest.raises(SourceError, match="more than 4 times"):
        read_bytes(gzip.compress(packed))


def test_unpacking_stops_at_a_ratio_that_no_log_has(monkeypatch):
    monkeypatch.setattr(unpacking, "MOST_AT_ANY_RATIO", 1 << 20)
    assert read_bytes(STREAMS["gzip"](TEXT * 5)).errors == []
    reader = read_bytes(gzip.compress(b"y\n" * (10 << 20)))
    assert len(reader.text) < 2 << 20
    assert "500 times the packed size" in reader.errors[0]


def test_text_is_shown_while_it_unpacks(monkeypatch):
    monkeypatch.setattr(unpacking, "_SECONDS_PER_STEP", 0)
    source = source_from_bytes(STREAMS["gzip"](TEXT * 10))
    while not source.size:
        update = source.poll()
    assert 0 < update.pending < 1
    assert source.read(0, 100) == TEXT[:100]
    source.close()


def test_packed_text_is_decoded_and_recovered_too():
    lines = [f"2031-04-05 06:07:{second:02},000 thé is poured" for second in range(20)]
    assert read_bytes(gzip.compress(" ".join(lines).encode("utf-16"))).text.decode() == "\n".join(lines)


@pytest.mark.parametrize("method", [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2])
def test_zip_methods(method):
    assert read_bytes(zipped({"build.log": TEXT}, method)).text == TEXT


def test_an_unknown_zip_method_is_named():
    with pytest.raises(SourceError, match="uses zip method 14; unpack it first"):
        read_bytes(zipped({"build.log": b"text"}, zipfile.ZIP_LZMA))


def test_an_encrypted_member_is_refused():
    packed = bytearray(zipped({"build.log": b"text"}))
    packed[packed.index(b"PK\x01\x02") + 8] |= 1
    with pytest.raises(SourceError, match="encrypted"):
        read_bytes(packed)


def test_a_zip_offers_its_logs_in_reading_order(write_log, follow):
    names = ["build/", "build/10_Test.txt", "build/2_Make.txt", "shot.png", "__MACOSX/._a", "0_build.txt"]
    path = write_log(zipped({name: name.encode() for name in names}))
    assert list_members(path) == ["0_build.txt", "build/2_Make.txt", "build/10_Test.txt"]
    reader = follow(path, member="build/2_Make.txt")
    assert reader.text == b"build/2_Make.txt"
    reader.source.reconfigure(SourceOptions(member="0_build.txt"))
    assert reader.catch_up() == b"0_build.txt"


@pytest.mark.parametrize(
    ("members", "wanted", "message"),
    [
        ({"a.log": b"", "b.log": b""}, None, "holds several logs; choose from 'a.log', 'b.log'"),
        ({"a.log": b""}, "b.log", "has no member 'b.log'"),
        ({}, None, "holds no log"),
    ],
)
def test_a_zip_without_one_clear_log_says_what_it_holds(members, wanted, message):
    with pytest.raises(SourceError, match=message):
        read_bytes(zipped(members), member=wanted)


def test_a_member_is_never_written_under_its_name(tmp_path, write_log, follow, home):
    path = write_log(zipped({"../escaped.log": b"text"}))
    assert follow(path).text == b"text"
    assert not list(tmp_path.rglob("escaped.log"))


def test_only_a_zip_has_members(tmp_path, write_log):
    assert list_members(write_log("text")) == list_members(tmp_path) == list_members(tmp_path / "absent") == []
