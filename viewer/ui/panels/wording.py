"""Fit log text into the little room that a list or a button has."""

import re

# The icon beside the text already tells the level.
_LEAD = re.compile(
    r"^##\[\w+\]|^\[?(?:ERROR|FATAL|SEVERE|WARN(?:ING)?)\]? +(?:\[[^\]]*\] +)?(?:\w+(?:\.[\w$]+)+ +[-:] )?(?=\S)"
)
_FOLDERS = re.compile(r"(?<![^\s'\"‘`(\[])(?:[A-Za-z]:)?[\\/]?(?:[\w.@+~-]+[\\/]){2,}(?=[\w.+-]+[:(])")


def shortened(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def gist_first(text: str) -> str:
    """A problem's text without its tag, logger and folders, which would push the message out of sight."""
    return _FOLDERS.sub("…/", _LEAD.sub("", text[:500]))
