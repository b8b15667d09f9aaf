import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewer.text.ansi import PLAIN, Style, apply_code, is_reset, style_runs
from viewer.text.visible import visible_text

RED = Style(foreground=1)


def styled(raw, style=PLAIN):
    text = visible_text(raw)
    return [(text[run.start : run.end], run.style) for run in style_runs(raw, style)]


@pytest.mark.parametrize(
    ("code", "style"),
    [
        (b"01;35", Style(foreground=5, bold=True)),
        (b"92;104", Style(foreground=10, background=12)),
        (b"38;5;3", Style(foreground=3)),
        (b"38;5;196;1", Style(foreground=(255, 0, 0), bold=True)),
        (b"38:5:245", Style(foreground=(138, 138, 138))),
        (b"38;2;255;0;0", Style(foreground=(255, 0, 0))),
        (b"48:2::1:2:3", Style(background=(1, 2, 3))),
        (b"48:2:1:2:3", Style(background=(1, 2, 3))),
        (b"58;5;1;3", Style(italic=True)),
        (b"4:3", Style(underline=True)),
        (b"4;4:0", PLAIN),
        (b"1;2;7;22", Style(reverse=True)),
        (b"31;", PLAIN),
        (b"38;5;999", PLAIN),
        (b"38;2;300;0;0", PLAIN),
        (b"38", PLAIN),
        (b"5;8", PLAIN),
    ],
)
def test_colour_codes(code, style):
    assert apply_code(PLAIN, code) == style


@pytest.mark.parametrize(("code", "expected"), [(b"", True), (b"00", True), (b"0;31", True), (b"01", False)])
def test_resets(code, expected):
    assert is_reset(code) is expected


@pytest.mark.parametrize(
    ("raw", "expected"),
    [
        (b"\x1b[31mer\x1b[1mror\x1b[0m!", [("er", RED), ("ror", RED._replace(bold=True))]),
        (b"a\x1b[31m\x1b[Kb\x1b[m\x1b[Kc", [("b", RED)]),
        (b"^[[31mspelled^[[0m out", [("spelled", RED)]),
        ("é😀\x1b[31m漢".encode(), [("漢", RED)]),
        (b"\xff\x1b[31mx", [("x", RED)]),
        (b"\x1b[32m10%\r\x1b[31m100%\r", [("100%", RED)]),
        (b"\x1b[31mold\x1b[2Knew", [("new", RED)]),
        (b"ab\x08\x1b[31mc", [("c", RED)]),
        (b"\x1b[8mha:AAAA\x1b[0mnote", []),
        (b"#033[31mspelled#033[0m out", [("spelled", RED)]),
        (b"a\x1b[2C\x1b[31mb", [("b", RED)]),
        (b"cut\x1b[3", []),
        (b"\x1b]8;;https://example.org\x07here\x1b]8;;\x1b\\ not", [("here", Style(link="https://example.org"))]),
    ],
)
def test_runs_lie_on_the_visible_text(raw, expected):
    assert styled(raw) == expected


def test_a_line_can_start_in_a_style():
    assert styled(b"still\x1b[39m not", RED) == [("still", RED)]


PIECES = [b"a", b" ", "é".encode(), b"\r", b"\x08", b"\x1b", b"\x1b[31m", b"\x1b[0m", b"\x1b[2K", b"\x1b[38;5", b"m"]
PIECES += [b"\x1b[2D", b"\x1b[K", b"\x1b[2C"]


@given(st.lists(st.sampled_from(PIECES), max_size=20).map(b"".join))
def test_a_style_that_is_never_reset_covers_exactly_the_visible_text(raw):
    runs = style_runs(raw, Style(link="kept"))
    assert {column for run in runs for column in range(run.start, run.end)} == set(range(len(visible_text(raw))))
