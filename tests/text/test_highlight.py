import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewer.text.highlight import highlight
from viewer.text.roles import TextRole


def roles(text, **options):
    return {text[start:end]: role for start, end, role in highlight(text, **options)}


@pytest.mark.parametrize(
    ("text", "part", "role"),
    [
        ("2024-01-02T10:11:12Z started", "2024-01-02T10:11:12Z ", TextRole.DIMMED),
        ("retry at 10:11:12", "10:11:12", TextRole.DIMMED),
        ("[ERROR] no disk", "ERROR", TextRole.ERROR),
        ("a.c:3:7: fatal error: no", "fatal error", TextRole.ERROR),
        ("a.c:3:7: fatal error: no", "a.c:3:7", TextRole.PATH),
        ("a.cs(1,2): warning CS0168: unused", "warning", TextRole.WARNING),
        ("KeyError: 'name'", "KeyError", TextRole.ERROR),
        ("KeyError: 'name'", "'name'", TextRole.STRING),
        ("INFO ready", "INFO", TextRole.INFO),
        ("test_a PASSED", "PASSED", TextRole.SUCCESS),
        ("wrote /tmp/out-1/a.txt today", "/tmp/out-1/a.txt", TextRole.PATH),
        (r"wrote C:\out\a.txt", r"C:\out\a.txt", TextRole.PATH),
        ("see https://example.org/a.", "https://example.org/a", TextRole.LINK),
        ("took 35ms", "35ms", TextRole.NUMBER),
        ('+ export A="b"', "export", TextRole.KEYWORD),
        ("10:11:12 $ echo $HOME", "$HOME", TextRole.PATH),
        ('{"ready": true}', "true", TextRole.KEYWORD),
    ],
)
def test_what_is_picked_out(text, part, role):
    assert roles(text).get(part) is role


@pytest.mark.parametrize(
    "text", ["-Werror=x libgpg-error error_codes.h overriding", "it isn't what it's for", "sha 4b6e40 x86_64", "- item"]
)
def test_prose_and_names_stay_plain(text):
    assert roles(text) == {}


def test_a_plus_is_an_addition_only_in_a_diff():
    assert roles("+ cd build", is_diff=True) == {"+ cd build": TextRole.ADDED}
    assert roles("-old", is_diff=True) == {"-old": TextRole.REMOVED}
    assert roles("+ cd build")["cd"] is TextRole.KEYWORD


def test_the_middle_of_a_long_line_is_not_taken_for_a_command():
    assert roles("+ cd build", is_line_start=False) == {}


@given(st.sampled_from(["", "+ ", '{"']), st.text("ab1 /.:\"'$(){}\\-=é😀\t", max_size=40))
def test_highlights_are_ordered_and_inside_the_text(start, rest):
    edges = [edge for found in highlight(start + rest) for edge in found[:2]]
    assert [0, *edges, len(start + rest)] == sorted([0, *edges, len(start + rest)])
