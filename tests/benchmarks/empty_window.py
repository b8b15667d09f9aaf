"""The yardstick for start-up: print the time at which an empty window is first painted."""

import time

from PySide6.QtWidgets import QApplication, QMainWindow


class EmptyWindow(QMainWindow):
    def paintEvent(self, event: object) -> None:
        print(time.monotonic(), flush=True)
        QApplication.exit()


if __name__ == "__main__":
    application = QApplication([])
    window = EmptyWindow()
    window.show()
    application.exec()
