"""Make the README's picture: the real window, on the demo log."""

import os
import tempfile
from pathlib import Path

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QApplication

from viewer.options import Options
from viewer.ui.main_window import MainWindow

_SETTLING_MILLISECONDS = 2000


def main() -> None:
    os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")
    with tempfile.TemporaryDirectory() as home:
        os.environ["STEPLOG_HOME"] = home
        application = QApplication(["steplog"])
        application.setStyle("Fusion")
        window = MainWindow(Options())
        window.resize(1400, 738)
        window.opener.open_demo()
        window.show()

        def take() -> None:
            window.grab().save(str(Path(__file__).with_suffix(".png")))
            window.close()

        QTimer.singleShot(_SETTLING_MILLISECONDS, take)
        application.exec()


if __name__ == "__main__":
    main()
