"""Where steplog's own files are: those it ships, those the user writes, and those it can make again."""

import os
from functools import cache
from pathlib import Path

_APPLICATION = "steplog"


@cache
def resource_folder() -> Path:
    """The shipped data: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    installed = package / "resources"
    return installed if installed.is_dir() else package.parent / "resources"


def config_folder() -> Path:
    """The user's dialects, rules and saved filters. It may not exist yet."""
    return _user_folder("config")


def state_folder() -> Path:
    """What the window remembers between runs. It may not exist yet."""
    return _user_folder("state")


def cache_folder() -> Path:
    """Spool files and compiled rules. It may not exist yet."""
    return _user_folder("cache")


def _user_folder(kind: str) -> Path:
    if home := os.environ.get("STEPLOG_HOME"):
        return Path(home) / kind
    import platformdirs

    return Path(getattr(platformdirs, f"user_{kind}_dir")(_APPLICATION, appauthor=False))
