"""The bar for finder text."""

from collections.abc import Callable

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame

from viewer.ui.icons import icon
from viewer.ui.panels.pattern_input import PatternInput
from viewer.ui.panels.widgets import ElidedLabel, in_row, plain_label, tool_button
from viewer.ui.theme import Theme

_INPUT_WIDTH = 480


class FindBar(QFrame):
    stepped = Signal(bool)  # whether backwards
    close_requested = Signal()

    def __init__(self, history: Callable[[], list[str]], theme: Theme) -> None:
        super().__init__()
        self.setObjectName("bar")
        self.hide()
        self.input = PatternInput("Find", "Text or pattern; Up recalls earlier ones", history)
        self.input.setMaximumWidth(_INPUT_WIDTH)
        self.count = ElidedLabel("dimmed")
        self.fault = ElidedLabel("fault")
        self._buttons = {
            "up": tool_button("", "Previous match"),
            "down": tool_button("", "Next match"),
            "close": tool_button("", "Close the find bar"),
        }
        up, down, close = self._buttons.values()
        layout = in_row(plain_label("Find"), self.input, up, down, self.count, self.fault, None, close, margins=(8, 3))
        layout.setStretchFactor(self.input, 10)
        self.setLayout(layout)
        self.input.submitted.connect(self.stepped)
        up.clicked.connect(lambda: self.stepped.emit(True))
        down.clicked.connect(lambda: self.stepped.emit(False))
        close.clicked.connect(self.close_requested)
        self.set_theme(theme)

    def set_theme(self, theme: Theme) -> None:
        for name, button in self._buttons.items():
            button.setIcon(icon(name, theme))
