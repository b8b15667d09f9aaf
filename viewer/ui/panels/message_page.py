"""A page with a message and a few buttons: the welcome screen, and a log that cannot be opened."""

from collections.abc import Callable, Sequence

from PySide6.QtCore import Qt
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QFrame, QLabel, QPushButton, QWidget

from viewer.text.controls import defuse
from viewer.ui.panels.widgets import in_column, in_row, menu_text, plain_label, plain_tooltip, tool_button

Offer = tuple[str, Callable[[], object]]
ICON_SIZE = 64
_WIDTH = 560


class MessagePage(QFrame):
    def __init__(self) -> None:
        super().__init__()
        self.setObjectName("page")
        self._icon = QLabel()
        self.title = plain_label(style="title")
        self.text = plain_label(style="dimmed")
        self.text.setWordWrap(True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.buttons: list[QPushButton] = []
        self._offers = QWidget()
        for label in (self._icon, self.title, self.text):
            label.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self._column = in_column(None, self._icon, self.title, self.text, self._offers, None, spacing=14)
        middle = QWidget()
        middle.setFixedWidth(_WIDTH)
        middle.setLayout(self._column)
        self.setLayout(in_row(None, middle, None))

    def show_message(
        self, icon: QIcon, title: str, text: str, buttons: Sequence[Offer], links: Sequence[Offer] = ()
    ) -> None:
        self._icon.setPixmap(icon.pixmap(ICON_SIZE, ICON_SIZE))
        self.title.setText(defuse(title))
        self.text.setText("\n".join(map(defuse, text.split("\n"))))
        self.buttons = [QPushButton(label, autoDefault=True) for label, _ in buttons]
        for button, (_, act) in zip(self.buttons, buttons, strict=True):
            button.clicked.connect(lambda _=False, act=act: act())
        row, offers = QWidget(), QWidget()
        row.setLayout(in_row(None, *self.buttons, None, margins=(0, 8), spacing=10))
        offers.setLayout(in_column(row, *map(self._link, links)))
        self._column.replaceWidget(self._offers, offers)
        self._offers.hide()
        self._offers.deleteLater()
        self._offers = offers
        self.setFocusProxy(self.buttons[0])

    def _link(self, offer: Offer) -> QWidget:
        text, act = offer
        shown = self.fontMetrics().elidedText(defuse(text), Qt.TextElideMode.ElideMiddle, _WIDTH - 40)
        link, row = tool_button(menu_text(shown), f"Open {text}"), QWidget()
        link.setObjectName("link")
        link.setToolTip(plain_tooltip(text))
        link.clicked.connect(lambda _=False: act())
        row.setLayout(in_row(None, link, None))
        return row
