"""From the options to a running window. Qt is imported here, where a failure can still be explained."""

import signal
import sys
from pathlib import Path

from viewer import __version__
from viewer.cli.commands import check_options
from viewer.cli.options import Options
from viewer.ui.system_check import check_display, explain_import_error

# At the usual 5 ms, a busy parsing thread makes frames late.
_SWITCH_SECONDS = 0.0005


def run_window(options: Options) -> int:
    check_options(options)  # a mistake on the command line is told there, and opens no window
    try:
        from PySide6.QtCore import QLibraryInfo
        from PySide6.QtWidgets import QApplication
    except ImportError as error:
        raise explain_import_error(error) from error
    check_display(Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)))

    from viewer.ui.main_window import MainWindow

    sys.setswitchinterval(_SWITCH_SECONDS)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would never get round to Python's handler
    application = QApplication(["steplog"])
    application.setApplicationVersion(__version__)
    application.setDesktopFileName("steplog")
    application.setStyle("Fusion")
    window = MainWindow()
    sys.excepthook = lambda _kind, error, _traceback: window.show_fault(error)
    window.open_at_start(options)
    window.show()
    return application.exec()
