"""Find the web address or the `file:line` at a column. Nothing here opens anything."""

import re
from collections.abc import Iterator
from enum import StrEnum
from typing import NamedTuple

from viewer.text.patterns import compiled


class ReferenceKind(StrEnum):
    URL = "url"
    FILE = "file"


class Reference(NamedTuple):
    """A place outside the log."""

    kind: ReferenceKind
    target: str  # an http(s) address, or a path as the log wrote it
    line: int | None = None  # as the log wrote it, so counted from 1, which is what editors expect
    column: int | None = None

    def __str__(self) -> str:
        return ":".join(str(part) for part in (self.target, self.line, self.column) if part is not None)


_URL_CHARACTER = r"[^\s<>\"'`()\[\]{}|\\\x00-\x1f]"
# Brackets count only in pairs, and the punctuation of the sentence around it does not count.
URL_PATTERN = rf"(?i:https?)://(?:{_URL_CHARACTER}|\({_URL_CHARACTER}*+\))+(?<![.,;:!?])"

_PATH = r"(?:[A-Za-z]:(?=[\\/]))?[\w.~@+/\\-]++"
_NUMBER = r"\d{1,9}(?!\d)"
_REFERENCE = (
    rf"(?P<url>{URL_PATTERN})"
    rf"|File \"(?P<quoted>[^\"<>]{{1,500}})\", line (?P<quoted_line>{_NUMBER})"
    rf"|(?<![\w.~@+/\\-])(?P<path>{_PATH})"
    rf"(?:(?::\[?|\()(?P<line>{_NUMBER})(?:[:,](?P<column>{_NUMBER}))?)"
)
_FILE_NAME = re.compile(r"(?:\.[A-Za-z][\w+]{0,9}|[Mm]akefile|Dockerfile|Jenkinsfile|BUILD)$")
_NETWORK_PATH = re.compile(r"[\\/]{2}")  # merely asking whether one exists would reach out to its host


def link_reference(target: str) -> Reference | None:
    """The reference for the target of a terminal hyperlink. Only http(s) makes one."""
    is_safe = compiled(URL_PATTERN).match(target) and target.isprintable() and " " not in target
    return Reference(ReferenceKind.URL, target) if is_safe else None


def reference_in(text: str, column: int) -> Reference | None:
    for match in compiled(_REFERENCE).finditer(text):
        if match.start() <= column < match.end():
            return _reference(match)
    return None


def references_in(text: str) -> Iterator[Reference]:
    return filter(None, map(_reference, compiled(_REFERENCE).finditer(text)))


def _reference(match: re.Match[str]) -> Reference | None:
    if match["url"]:
        return link_reference(match["url"])
    path = match["quoted"] or match["path"]
    if _NETWORK_PATH.match(path) or not (match["quoted"] or _FILE_NAME.search(path)):
        return None
    column = int(match["column"]) if match["column"] else None
    return Reference(ReferenceKind.FILE, path, int(match["quoted_line"] or match["line"]), column)
