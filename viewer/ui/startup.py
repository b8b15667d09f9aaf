"""From the options to a running window. Qt is imported here, where a failure can still be explained."""

import signal
import sys
import time
from pathlib import Path

from viewer import __version__
from viewer.options import Options
from viewer.support.shared_files import STANDARD_INPUT
from viewer.support.tuning import quick_imports
from viewer.ui.precedence import favour_events
from viewer.ui.system_check import check_display, explain_import_error

_PAINT_PATIENCE_SECONDS = 0.3


def run_window(options: Options) -> int:
    if options.has_filter or options.format is not None:  # a mistake is told on the command line, and opens no window
        from viewer.engine_options import check_options

        check_options(options)
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Qt's loop would never get round to Python's handler
    with quick_imports():
        try:
            from PySide6.QtCore import QLibraryInfo
            from PySide6.QtWidgets import QApplication
        except ImportError as error:
            raise explain_import_error(error) from error
        check_display(Path(QLibraryInfo.path(QLibraryInfo.LibraryPath.PluginsPath)))
        from viewer.ui.main_window import MainWindow

        application = QApplication(["steplog"])
        application.setApplicationVersion(__version__)
        application.setDesktopFileName("steplog")
        application.setStyle("Fusion")
        window = MainWindow()
        if options.targets:
            first = options.targets[0]
            starts_at_top = first.path != STANDARD_INPUT and not (first.line or options.follow or options.has_filter)
            window.show_first_screen(first.path if starts_at_top else "")
            window.show()
            deadline = time.monotonic() + _PAINT_PATIENCE_SECONDS
            while window.first_screen and not window.first_screen.painted_at and time.monotonic() < deadline:
                application.processEvents()
                time.sleep(0.001)
            if not window.isVisible():
                return 0
        from viewer.ui.workbench import Workbench

        favour_events()
        workbench = Workbench(window)
    sys.excepthook = lambda _kind, error, _traceback: workbench.show_fault(error)
    workbench.open_at_start(options)
    window.show()
    return application.exec()
