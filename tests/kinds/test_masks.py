import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewer.records.kinds.masks import forms_of, versions_of, wordings_of
from viewer.records.kinds.templates import join_alike, template, words_of


def of(mask, text):
    [masked] = mask(f"{text}\n".encode())
    return masked


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("copying a/b.py -> build/a/b.py", "copying <*> -> <*>"),
        ("took 12.5 ms", "took <*>"),
        ("peer 10.0.0.7:8080 left", "peer <*>:<*> left"),
        ("job 3f9a77c2-1b2c-4d5e-8f90-a1b2c3d4e5f6 is done", "job <*> is done"),
        ("caught java.io.IOException again", "caught java.io.IOException again"),
        ("größe 12 überschritten", "größe <*> überschritten"),
    ],
)
def test_a_template_has_a_star_for_each_value(text, expected):
    form = of(forms_of, text)
    assert template(form, words_of(form)) == expected


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("built 3 files in 900 ms", "built 1 file in 1.2 s"),
        ("Mon Jan 12 10:00:01 started", "Tue Feb 3 09:59:59 started"),
        ("at commit 9fceb02d", "at commit abcdefa"),
        ("wrote /tmp/xkqzvw/out", "wrote /tmp/pplrst/out"),
        ("dist/index-BxKq_pLm.js  2 kB", "dist/index-zQwErTyu.js   31 kB"),
        ("━━━━╸ fetching", "━━━━━━━━━━ fetching"),
    ],
)
def test_circumstances_are_no_part_of_a_wording(one, other):
    assert of(wordings_of, one) == of(wordings_of, other)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("test_a PASSED", "test_a FAILED"),
        ("compiling src/parser.c", "compiling src/lexer.c"),
        ("wrote user-settings.js", "wrote user-profiles.js"),
        ("запуск", "ошибка"),
    ],
)
def test_names_and_outcomes_are(one, other):
    assert of(wordings_of, one) != of(wordings_of, other)


@pytest.mark.parametrize(
    ("text", "versions"),
    [
        ("Installed numpy-1.26.4 six-1.16.0", ["1.26.4", "1.16.0"]),
        ("Python version 3.12", ["3.12"]),
        ("took 3.12 s", []),
        ("from 10.0.0.7", []),
        ("on 2030.01.02", []),
    ],
)
def test_versions(text, versions):
    assert of(versions_of, text).decode().split() == versions


PIECES = st.lists(st.sampled_from([*"aZf09 ./-:=@_\té", "tmp", ".js", " ms", "Jan", "\x01"]), max_size=30).map("".join)


@pytest.mark.parametrize("mask", [forms_of, wordings_of, versions_of])
@given(st.lists(PIECES, max_size=8))
def test_a_line_is_masked_the_same_whatever_its_neighbours(mask, lines):
    together = mask("".join(f"{line}\n" for line in lines).encode())
    assert together == [of(mask, line) for line in lines]


@given(st.lists(st.binary(max_size=80).map(lambda line: line.replace(b"\n", b"")), max_size=8))
def test_any_bytes_get_a_template(lines):
    forms = forms_of(b"".join(line + b"\n" for line in lines))
    kinds = join_alike(map(words_of, forms))
    assert len([template(form, kinds[words_of(form)]) for form in forms]) == len(lines)


@given(st.lists(st.lists(st.sampled_from(["up", "go", "on", "to", "in", "7"]), max_size=6), max_size=40), st.randoms())
def test_the_order_of_forms_does_not_change_their_kinds(lines, random):
    forms = [words_of(of(forms_of, " ".join(line))) for line in lines]
    assert join_alike(forms) == join_alike(random.sample(forms, len(forms)))
