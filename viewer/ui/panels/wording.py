"""Fit a problem's text into the little room that a list or the banner has."""

import re

# The icon beside the text already tells the level.
_LEAD = re.compile(
    r"^##\[\w+\]|^\[?(?:ERROR|FATAL|SEVERE|WARN(?:ING)?)\]? +(?:\[[^\]]*\] +)?(?:\w+(?:\.[\w$]+)+ +[-:] )?(?=\S)"
)
_FOLDERS = re.compile(r"(?<![^\s'\"‘`(\[])(?:[A-Za-z]:)?[\\/]?(?:[\w.@+~-]+[\\/]){2,}(?=[\w.+-]+[:(])")


def gist_first(text: str) -> str:
    """A problem's text without its tag, logger and folders, which would push the message out of sight."""
    return _FOLDERS.sub("…/", _LEAD.sub("", text[:500]))
