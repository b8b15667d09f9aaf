import pytest

from viewer.text.references import Reference, ReferenceKind, link_reference, reference_in


def file(*parts):
    return Reference(ReferenceKind.FILE, *parts)


def url(target):
    return Reference(ReferenceKind.URL, target)


@pytest.mark.parametrize(
    ("text", "under", "expected"),
    [
        ("src/a.c:3:7: error: no", "a.c", file("src/a.c", 3, 7)),
        ("  --> ../lib.rs:12", "12", file("../lib.rs", 12)),
        ("at pkg.Main.run(Main.java:40)", "java", file("Main.java", 40)),
        ('  File "/my app/x.py", line 9, in f', "app", file("/my app/x.py", 9)),
        (r"C:\src\a.cs(10,5): error CS1", "src", file(r"C:\src\a.cs", 10, 5)),
        ("[ERROR] /w/A.java:[8,21] no", "A.java", file("/w/A.java", 8, 21)),
        ("make: *** [Makefile:12: all]", "Makefile", file("Makefile", 12)),
        ("see https://example.org/a?b=1.", "example", url("https://example.org/a?b=1")),
        ("(http://example.org/a_(b))", "example", url("http://example.org/a_(b)")),
        ("https://example.org:8080/a.c:3", "a.c", url("https://example.org:8080/a.c:3")),
        ("src/a.c:3: error", "error", None),
        ("at 10:11:12", "11", None),
        ("10.0.0.1:8080", "8080", None),
        ("ftp://example.org/x", "example", None),
        (r"\\server\share\a.c:3", "a.c", None),
        ('File "//server/a.py", line 3', "a.py", None),
    ],
)
def test_reference_under_a_column(text, under, expected):
    assert reference_in(text, text.index(under)) == expected


@pytest.mark.parametrize("target", ["file:///tmp/x", "javascript:x()", "https://", "https://a\x00b", "https://a b"])
def test_only_web_addresses_are_links(target):
    assert link_reference(target) is None


def test_a_reference_reads_as_editors_take_it():
    assert [str(file("a.c", 3, 7)), str(file("a.c", 3)), str(url("http://a"))] == ["a.c:3:7", "a.c:3", "http://a"]
