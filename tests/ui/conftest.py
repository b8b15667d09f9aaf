import gc

import pytest

from viewer.ui.background.garbage import collect_on_this_thread


@pytest.fixture(autouse=True)
def application(qapp):
    """Every test here has a Qt application. `qt_log_level_fail` in pyproject.toml fails it on a Qt warning."""
    timer = collect_on_this_thread(qapp)
    yield qapp
    timer.stop()
    gc.enable()
