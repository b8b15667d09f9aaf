import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from viewer.text.visible import decode, hidden_frames, visible_lines, visible_text


@pytest.mark.parametrize(
    ("raw", "visible"),
    [
        (b"\x1b[31mer\x1b[1mror\x1b[0m", "error"),
        (b"\x1b[38;2;255;0;0ma\x1b[38:5:245mb", "ab"),
        (b"\x1b]8;;http://x.example\x07link\x1b]8;;\x1b\\ after", "link after"),
        (b"cut\x1b[3", "cut"),
        (b"cut\x1b]0;title", "cut"),
        (b"10%\r50%\r100%", "100%"),
        (b"done\r\r", "done"),
        (b"done\r\x1b[0K", "done"),
        (b"old\x1b[2K\x1b[1Gnew", "new"),
        (b"\x1b[01m\x1b[Ka.c:\x1b[m\x1b[K x", "a.c: x"),
        (b"abc\x08\x08X", "aXc"),
        ("é\x08e".encode(), "e"),
        (b"\x08\x08a", "a"),
        (b"\x1b[8mha:////AAAA+b==\x1b[0m[Pipeline] sh", "[Pipeline] sh"),
        (b"[8mha:////AAAA[0m[Pipeline] sh", "[Pipeline] sh"),
        (b"^[[32mgreen^[[0m", "green"),
        (b"^[[?25l^[[1mmaking^[(B^[[m^[[2A^[[J", "making"),
        (b"^[]8;;http://x.example^Glink^[]8;;^[\\ after", "link after"),
        (b"10%^[[2K^[[1G50%", "50%"),
        (b"app: #033[1;31mdown#033(B#033[m, see #0331", "app: down, see #0331"),
        (b"sed '/^[[A-Z]/d; /^[(B]/d; /^[]0]/d'", "sed '/^[[A-Z]/d; /^[(B]/d; /^[]0]/d'"),
        (b"at 25%\x1b[3D7", "at 75%"),
        (b"ab\x1b[Dc", "ac"),
        (b"got 100 files\x1b[9D\x1b[Kall", "got all"),
        (b"a long first frame\x1b[1000Dshort", "short"),
        (b"key\x1b[2Cvalue\x1b[C!", "key  value !"),
        (b"starting\x1b[60G[ OK ]", "starting [ OK ]"),
        (b"grep '^[[:space:]]'", "grep '^[[:space:]]'"),
        (b"job\tstep\t\xef\xbb\xbftext", "job\tstep\ttext"),
        (b"\x1b_bk;t=1700000000000\x07--- Build", "--- Build"),
        (b"\x1b(Ba\x1b7b\x1b[?25lc", "abc"),
        (b"caf\xe9 a\0b", "caf\ufffd a\0b"),
    ],
)
def test_visible_text(raw, visible):
    assert visible_text(raw) == visible


def test_hidden_frames_are_those_with_text():
    assert hidden_frames(b"10%\r  \r\x1b[1m50%\r100%\r") == ["10%", "50%"]
    assert hidden_frames(b"plain\r") == []


SIMPLE = [b"\n", b"\r\n", b"\r", b"\x08", b"text", b"m", b"[", b"\x1b[0m", b"\x1b[1;32m", b"\x1b[K", b"\x1b[0K"]
AWKWARD = [b"\x1b", b"\x1b[", b"\x1b[2K", b"\x1b[G", b"\x1b]0;x", b"\x07", b"^[[1m", b"\xef\xbb\xbf", b"\xc3"]
AWKWARD += [b"\x1b[2D", b"\x1b[3C", b"\x1b[9G", b"#033[1m", b"^[(B", b"^[]0;", b"^G"]


@settings(max_examples=300)
@given(st.lists(st.sampled_from(SIMPLE), max_size=30) | st.lists(st.sampled_from(SIMPLE + AWKWARD), max_size=30))
def test_a_block_cleans_as_its_lines_do(pieces):
    raw = b"." * 5000 + b"\n" + b"".join(pieces)
    assert decode(visible_lines(raw)).split("\n") == [visible_text(line) for line in raw.split(b"\n")]
