import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tests.source.reader import wait_until

PACKAGING = Path(__file__).resolve().parents[2] / "packaging"

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are for Linux")


@pytest.fixture
def data(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "share"))
    return tmp_path / "share"


@pytest.fixture
def program(tmp_path):
    """Stands in for steplog, in a folder whose name needs quoting, and records its argument."""
    path = tmp_path / 'my "odd" $tools \\ `here`' / "steplog"
    path.parent.mkdir()
    path.write_text('#!/bin/sh\nprintf %s "$1" >"$1.opened"\n')
    path.chmod(0o700)
    return path


def install(*arguments):
    return subprocess.run([PACKAGING / "install-desktop-entry", *arguments], capture_output=True, text=True)


@pytest.mark.skipif(not shutil.which("desktop-file-validate"), reason="needs desktop-file-utils")
def test_the_entry_is_valid_as_shipped_and_as_installed(data, program):
    install(program).check_returncode()
    for entry in (PACKAGING / "steplog.desktop", data / "applications/steplog.desktop"):
        assert subprocess.check_output(["desktop-file-validate", entry]) == b""
    assert "text/x-log=steplog.desktop" in (data / "applications/mimeinfo.cache").read_text()


@pytest.mark.skipif(not shutil.which("gio"), reason="needs GLib's gio")
def test_open_with_hands_the_file_to_the_program(data, program, write_log):
    log = write_log("text", "my build.log")
    install(program).check_returncode()
    subprocess.run(["gio", "launch", data / "applications/steplog.desktop", log], check=True)
    record = Path(f"{log}.opened")
    wait_until(lambda: record.exists() and record.read_text() == str(log))


def test_the_entry_and_the_icon_are_installed_and_removed(data, program, monkeypatch):
    monkeypatch.setenv("PATH", str(program.parent), prepend=os.pathsep)
    install().check_returncode()
    assert sorted(str(path.relative_to(data)) for path in data.rglob("steplog.*")) == [
        "applications/steplog.desktop",
        "icons/hicolor/scalable/apps/steplog.svg",
    ]
    install("--remove").check_returncode()
    assert not list(data.rglob("steplog.*"))


def test_a_missing_program_is_refused(data, tmp_path):
    result = install(tmp_path / "absent")
    assert (result.returncode, data.exists()) == (2, False)
    assert "cannot find the program" in result.stderr
