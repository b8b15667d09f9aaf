import re

import pytest

from tests.steps.trees import outline, tree_of
from viewer.formats.dialects import read_dialect
from viewer.steps import UnknownFormatError, load_dialects
from viewer.support.datafile import load_table
from viewer.support.folders import resource_folder
from viewer.text.matcher import MOST_EXPRESSIONS, Matcher
from viewer.text.prefixes import body

SHIPPED = sorted((resource_folder() / "dialects").glob("*.toml"))
MARKER = '[[marker]]\ntriggers = "==> "\npattern = "^==> (?P<title>.+)"\naction = "open"\n'


def markers_of(path):
    return read_dialect(load_table(path, faults=[]), path.stem).markers


@pytest.fixture
def write_dialect(home):
    def write(text):
        (home / "config" / "dialects").mkdir(parents=True, exist_ok=True)
        (home / "config" / "dialects" / "mine.toml").write_text(text, encoding="utf-8")

    return write


@pytest.fixture(scope="module")
def all_triggers():
    """Tried all together, as in a scan: Vectorscan can lose matches of expressions that share a repeat."""
    triggers = sorted({each for path in SHIPPED for marker in markers_of(path) for each in marker.triggers})
    matcher = Matcher([each.expression for each in triggers])
    return lambda text: {
        triggers[hit % MOST_EXPRESSIONS] for hit in matcher.hits(f"{'.' * 99}\n{text}\n{'.' * 99}".encode())
    }


@pytest.mark.parametrize("path", SHIPPED, ids=lambda path: path.stem)
def test_each_marker_fits_its_examples(path, all_triggers):
    for marker in markers_of(path):
        assert marker.examples
        for text in (*marker.examples, *marker.counterexamples):
            is_seen = all_triggers(text) & set(marker.triggers) and re.search(
                marker.pattern, text if marker.whole_line else body(text)
            )
            assert bool(is_seen) == (text in marker.examples), text


def test_the_manuals_example_works(write_dialect):
    manual = (resource_folder().parent / "docs" / "dialects.md").read_text(encoding="utf-8")
    log, dialect = re.search(r"```text\n(.*?)```.*?```toml\n(.*?)```", manual, re.DOTALL).groups()
    write_dialect(dialect)
    assert outline(tree_of(log)) == ["fetch 1-3 passed 1.5s", "compile 4-6 failed 12s"]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("version = 9\n" + MARKER, "version: is 9"),
        ("version = 1\n[[marker", "not valid TOML"),
        ("version = 1\n", "marker: needs"),
        ("version = 1\n" + MARKER + "colour = 1", "marker[1].colour: unknown key"),
        ("version = 1\n" + MARKER + "ahead = '('", "marker[1].ahead: bad pattern"),
        ("version = 1\n" + MARKER + "trigger_patterns = 'a*'", "marker[1].trigger_patterns: bad pattern"),
        ("version = 1\n" + MARKER + "title = '{title.__class__}'", "marker[1].title: may hold only"),
        ("version = 1\n" + MARKER.replace('"open"', '"begin"'), "marker[1].action: must be one of"),
        ("version = 1\n" + MARKER.replace('"==> "', '""'), "marker[1].triggers: must name"),
    ],
)
def test_a_faulty_file_is_named_with_its_key_and_left_out(write_dialect, text, fault):
    write_dialect(text)
    (message,) = load_dialects().faults
    assert f"mine.toml: {fault}" in message
    assert list(tree_of("==> a\n::group::b\n").titles) == ["b"]


def test_an_unknown_format_lists_the_known_ones():
    with pytest.raises(UnknownFormatError, match=r"'circus'.*github"):
        tree_of("", format="circus")
