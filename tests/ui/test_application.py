import os
import subprocess
import sys

import pytest

# A process of its own, since the other tests share a plain QApplication.
PROGRAM = """
import sys
from PySide6.QtCore import QUrl
from PySide6.QtGui import QFileOpenEvent
from viewer.ui.application import Application

application = Application()
application.paths_requested.connect(print)
for request in (sys.argv[1], "dropped.log", QUrl("https://example.org/a.log"), sys.argv[1]):
    application.sendEvent(application, QFileOpenEvent(request))
"""


def test_the_files_that_macos_asks_for_are_opened_but_not_the_arguments_over_again():
    done = subprocess.run([sys.executable, "-c", PROGRAM, "named.log"], capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["['dropped.log']", "['named.log']"]


@pytest.mark.skipif(sys.platform != "linux", reason="always has a display")
def test_a_pool_that_was_started_for_a_window_that_cannot_open_ends_quietly(tmp_path):
    (log := tmp_path / "large.log").write_text("line\n")
    script = (
        "import sys; from viewer.index import pool; from viewer.__main__ import main;"
        "pool.CORES, pool._WORTH_A_POOL_BYTES = 2, 5; status = main();"
        "print(pool._processes.cache_info().currsize); sys.exit(status)"
    )
    environment = {**os.environ, "QT_QPA_PLATFORM": "xcb", "DISPLAY": ""}
    done = subprocess.run([sys.executable, "-c", script, log], env=environment, capture_output=True, timeout=60)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (2, b"1\n", 1)
    assert b"no display" in done.stderr
