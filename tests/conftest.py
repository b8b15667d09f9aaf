import os
import tempfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def session_home():
    """Keep every test out of the user's own folders."""
    with tempfile.TemporaryDirectory() as folder, pytest.MonkeyPatch.context() as patch:
        patch.setenv("STEPLOG_HOME", folder)
        yield Path(folder)


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Fresh `config`, `state` and `cache` folders, for a test that writes to them."""
    monkeypatch.setenv("STEPLOG_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def write_log(tmp_path):
    def write(content, name="test.log"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture(scope="session")
def shared():
    if not (SHARED / "logs").is_dir():
        pytest.skip("the real logs are other people's data and are not in ../shared")
    return SHARED
