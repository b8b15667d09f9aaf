import pytest


@pytest.fixture(autouse=True)
def application(qapp):
    """Every test here has a Qt application. `qt_log_level_fail` in pyproject.toml fails it on a Qt warning."""
    return qapp
