import gzip
import subprocess
import sys

import pytest

from viewer.options import Options, Target
from viewer.ui.main_window import MainWindow
from viewer.ui.workbench import Workbench


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("\x1b[31m<b>red\x1b[0m\n10%\r100%\r\n", "<b>red\n100%\n"),
        (gzip.compress(b"packed"), "Opening…"),
        ("wide".encode("utf-16-le"), "Opening…"),
    ],
)
def test_the_head_of_a_plain_log_is_shown_until_the_view_has_it(qtbot, home, write_log, content, text):
    path, window = str(write_log(content)), MainWindow()
    qtbot.addWidget(window)
    window.show_first_screen(path)
    window.show()
    assert window.first_screen.text() == text
    bench = Workbench(window)
    bench.open_at_start(Options(targets=(Target(path),)))
    qtbot.waitUntil(lambda: window.first_screen is None)
    assert bench.tabs.current.view.isVisible()


def test_the_window_needs_no_engine():
    script = "import sys, viewer.__main__, viewer.ui.startup, viewer.ui.main_window; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0


def test_it_has_the_themes_background(qtbot, home, write_log):
    qtbot.addWidget(window := MainWindow())
    window.show_first_screen(str(write_log("text\n")))
    window.show()
    assert window.grab().toImage().pixelColor(200, 200) == window.theme.background
