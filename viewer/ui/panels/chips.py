"""The terms of a filter, each of which can be switched off, edited or removed."""

from functools import partial

from PySide6.QtCore import Qt, Signal, SignalInstance
from PySide6.QtWidgets import QFrame, QMenu, QScrollArea, QToolButton, QWidget

from viewer.text.units import shortened
from viewer.ui.model.filter_state import ConditionChip, Term
from viewer.ui.panels.widgets import in_row, menu_text, plain_tooltip, tool_button

_CHIP_LENGTH = 28


class Chips(QScrollArea):
    """A row of a filter's terms and conditions. A signal names a term by its place."""

    switched = Signal(int)
    inverted = Signal(int)
    edit_requested = Signal(int)
    removed = Signal(int)
    cleared = Signal(object)  # a `ConditionChip`

    def __init__(self) -> None:
        super().__init__(widgetResizable=True)
        self.setAccessibleName("Filter terms")
        self.buttons: list[QToolButton] = []
        self._shown: object = None
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.horizontalScrollBar().rangeChanged.connect(self._fit_height)

    def show_filter(self, terms: tuple[Term, ...], conditions: list[ConditionChip]) -> None:
        before, self._shown = self._shown, ([term.pattern for term in terms], conditions)
        if before == self._shown:
            for button, term in zip(self.buttons, terms, strict=False):
                _dress(button, term)
            return
        self.buttons = [self._make_chip(place, term) for place, term in enumerate(terms)]
        self.buttons += map(self._make_condition, conditions)
        if old_row := self.takeWidget():
            old_row.deleteLater()  # one of its chips may be what called us
        row = QWidget()
        row.setLayout(in_row(*self.buttons, None))
        self.setWidget(row)
        self._fit_height()

    def _fit_height(self) -> None:
        bar = self.horizontalScrollBar()
        height = max((button.sizeHint().height() for button in self.buttons), default=0)
        self.setFixedHeight(height + (bar.sizeHint().height() if bar.maximum() else 0))

    def _make_condition(self, condition: ConditionChip) -> QToolButton:
        chip = tool_button(f"{menu_text(shortened(condition.text, _CHIP_LENGTH))}  ×", f"Remove {condition.text}")
        chip.setObjectName("framed")
        chip.setToolTip(plain_tooltip(condition.text, "Click to remove it."))
        chip.clicked.connect(lambda: self.cleared.emit(condition))
        return chip

    def _make_chip(self, place: int, term: Term) -> QToolButton:
        chip = tool_button("chip", "", is_checkable=True)
        chip.setObjectName("chip")
        chip.setPopupMode(QToolButton.ToolButtonPopupMode.MenuButtonPopup)
        menu = QMenu(chip)
        for text, signal in (
            ("&Edit", self.edit_requested),
            ("&Swap Show and Hide", self.inverted),
            ("&Remove", self.removed),
        ):
            menu.addAction(text).triggered.connect(partial(_emit, signal, place))
        chip.setMenu(menu)
        chip.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        chip.customContextMenuRequested.connect(chip.showMenu)
        chip.clicked.connect(partial(_emit, self.switched, place))
        _dress(chip, term)
        return chip


def _emit(signal: SignalInstance, place: int, _is_checked: bool = False) -> None:
    signal.emit(place)


def _dress(chip: QToolButton, term: Term) -> None:
    text = term.pattern.text
    meaning = f"{'Hide' if term.excludes else 'Show'} lines with {text}"
    chip.setText(f"{'−' if term.excludes else '+'} {menu_text(shortened(text, _CHIP_LENGTH))}")
    chip.setToolTip(plain_tooltip(meaning, "Click to switch it off or on."))
    chip.setAccessibleName(meaning)
    chip.setChecked(term.is_on)
    font = chip.font()
    font.setStrikeOut(not term.is_on)
    chip.setFont(font)
