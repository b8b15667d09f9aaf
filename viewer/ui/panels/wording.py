"""Fit log text into the little room that a list or a button has."""

import re

_RUNNER_TAG = re.compile(r"^##\[\w+\]")
_FOLDERS = re.compile(r"(?<![^\s'\"‘`(\[])(?:[A-Za-z]:)?[\\/]?(?:[\w.@+~-]+[\\/]){2,}(?=[\w.+-]+[:(])")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def gist_first(text: str) -> str:
    """A problem's text without the folders of its file, which would push the message out of sight."""
    return _FOLDERS.sub("…/", _RUNNER_TAG.sub("", text[:500]))
