import subprocess
import sys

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
