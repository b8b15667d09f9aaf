"""Work a log view as a user and the window would, and read back what is on screen."""

import math

from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from viewer.log import Log
from viewer.query import AllRows, Filter, FoldedRows, Pattern, Search, compile_pattern
from viewer.ui.log_view import Content, LogView

LEFT = Qt.MouseButton.LeftButton
PLAIN = Qt.KeyboardModifier.NoModifier
SHIFT = Qt.KeyboardModifier.ShiftModifier
CONTROL = Qt.KeyboardModifier.ControlModifier


def numbered(count, start=0):
    return "".join(f"line {number} of the log\n" for number in range(start, start + count))


class Driver:
    def __init__(self, qtbot, path):
        self.path = path
        self.log = Log.open(path, as_stored=True, allow_binary=True)
        self.view = LogView()
        self.area = self.view.viewport()
        qtbot.addWidget(self.view)
        self.view.resize(700, 400)
        self.view.show()
        self.read()

    def close(self):
        self.view.close()
        self.log.close()

    @property
    def screen(self):
        return self.view._navigator.screen

    def read(self):
        self.snapshot = self.log.read()
        self.lines = self.snapshot.lines
        self.update()

    def append(self, text):
        with self.path.open("ab") as file:
            file.write(text.encode())
        self.read()

    def update(self, **changes):
        content = Content(self.lines, AllRows(len(self.lines)), self.snapshot.steps, self.snapshot.problems)
        self.view.set_content(content._replace(document=self.snapshot, **changes))

    def fold(self, *numbers):
        hidden = [(self.snapshot.steps[each].line + 1, self.snapshot.steps[each].end_line) for each in numbers]
        self.update(rows=FoldedRows(len(self.lines), hidden), folded=frozenset(numbers))

    def matches(self, text, context=0):
        search = Search(Filter(include=(Pattern(text),), context=context))
        while search.advance(self.lines, self.snapshot.problems, 1):
            pass
        return search.matches

    def filter(self, text, context=0):
        self.update(rows=self.matches(text, context), is_filtered=True)

    def find(self, text):
        self.view.set_search([compile_pattern(Pattern(text))])

    def texts(self):
        return [each.piece.shown.text for each in self.screen.placed()]

    def point(self, line, column=0):
        """Just inside a character's left edge."""
        x, y = self.screen.point_of((line, column))
        return QPoint(math.floor(x) + 1, y + self.screen.look.metrics.row_height // 2)

    def gutter_point(self, line, x):
        return QPoint(x + 3, self.point(line).y())

    def is_in_view(self, line, column=0):
        point, screen = self.screen.point_of((line, column)), self.screen
        if point is None:
            return False
        lowest = screen.height - screen.look.metrics.row_height
        return screen.text_left - 1 <= point[0] < screen.width and screen.bar_height <= point[1] <= lowest

    def colour_at(self, point):
        image = self.area.grab().toImage()
        return image.pixelColor(point * image.devicePixelRatio())

    def colours(self, line, start, end):
        """All that are painted over some columns."""
        (left, top), (right, _) = self.screen.point_of((line, start)), self.screen.point_of((line, end))
        image, rows = self.area.grab().toImage(), range(top, top + self.screen.look.metrics.row_height)
        return {image.pixelColor(x, y).name() for x in range(int(left) + 1, int(right) - 1) for y in rows}

    def selected_text(self):
        (first, start), (last, end) = self.view.selection
        return "\n".join(
            "".join(self.lines.pieces(line, start if line == first else 0, end if line == last else None))
            for line in range(first, last + 1)
        )

    def key(self, key, modifiers=PLAIN):
        QTest.keyClick(self.view, key, modifiers)

    def click(self, point, modifiers=PLAIN):
        QTest.mouseClick(self.area, LEFT, modifiers, point)

    def drag(self, start, end, *, release=True):
        QTest.mousePress(self.area, LEFT, PLAIN, start)
        QTest.mouseMove(self.area, end)
        if release:
            QTest.mouseRelease(self.area, LEFT, PLAIN, end)

    def wheel(self, notches=0, modifiers=PLAIN, pixels=0):
        """Positive amounts go down."""
        deltas = QPoint(0, -pixels), QPoint(0, -120 * notches)
        place, phase = QPointF(200, 100), Qt.ScrollPhase.NoScrollPhase
        event = QWheelEvent(place, place, *deltas, Qt.MouseButton.NoButton, modifiers, phase, False)
        QApplication.sendEvent(self.area, event)


def record(signal):
    calls = []
    signal.connect(lambda *values: calls.append(values[0] if len(values) == 1 else values))
    return calls
