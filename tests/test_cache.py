from viewer.support.cache import cached
from viewer.text.matcher import MOST_EXPRESSIONS, Matcher


def stored_files(home):
    return list((home / "cache" / "compiled").iterdir())


def test_each_recipe_is_made_once(home):
    assert [cached(b"a", lambda: b"1"), cached(b"a", lambda: b"2"), cached(b"b", lambda: b"3")] == [b"1", b"1", b"3"]


def test_a_damaged_file_is_made_again(home):
    cached(b"a", lambda: b"first")
    (path,) = stored_files(home)
    path.write_bytes(path.read_bytes()[:-1])
    assert cached(b"a", lambda: b"second") == b"second"


def test_a_folder_that_cannot_be_written_only_costs_time(home):
    home.write_text("a file is in the way")
    assert [cached(b"a", lambda: b"1"), cached(b"a", lambda: b"2")] == [b"1", b"2"]


def test_old_files_go(home):
    for number in range(45):
        cached(b"%d" % number, bytes)
    assert len(stored_files(home)) == 40


def test_a_kept_matcher_works_when_read_back(home):
    for _ in range(2):
        hits = Matcher([b"one", b"two"], is_kept=True).hits(b"two one")
        assert [divmod(hit, MOST_EXPRESSIONS) for hit in hits] == [(3, 1), (7, 0)]
    assert len(stored_files(home)) == 1
