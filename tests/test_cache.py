from viewer.support.cache import cached
from viewer.text.matcher import MOST_EXPRESSIONS, Matcher


def test_each_recipe_is_made_once(home):
    assert [cached(b"a", lambda: b"1"), cached(b"a", lambda: b"2"), cached(b"b", lambda: b"3")] == [b"1", b"1", b"3"]


def test_a_damaged_file_only_costs_time(home):
    cached(b"a", lambda: b"first")
    (home / "cache" / "compiled.sqlite").write_bytes(b"damaged" * 100)
    assert cached(b"a", lambda: b"second") == b"second"


def test_a_folder_that_cannot_be_written_only_costs_time(home):
    home.write_text("a file is in the way")
    assert [cached(b"a", lambda: b"1"), cached(b"a", lambda: b"2")] == [b"1", b"2"]


def test_old_entries_go(home):
    for number in range(45):
        cached(b"%d" % number, bytes)
    assert [cached(b"44", lambda: b"again"), cached(b"0", lambda: b"again")] == [b"", b"again"]


def test_a_kept_matcher_works_when_read_back(home):
    for _ in range(2):
        hits = Matcher([b"one", b"two"], is_kept=True).hits(b"two one")
        assert [divmod(hit, MOST_EXPRESSIONS) for hit in hits] == [(3, 1), (7, 0)]
