"""The few strokes that the painting modules share. They pass Qt plain integers, which is its cheapest way."""

from PySide6.QtGui import QColor, QPainter

from viewer.ui.icons import icon_pixmap
from viewer.ui.log_view.screen import Screen

_FADE_STEPS = 6
_FADE_STEP_WIDTH = 4


class Canvas:
    def __init__(self, painter: QPainter, screen: Screen) -> None:
        self.painter = painter
        self.screen = screen
        self.theme = screen.look.theme
        self.metrics = screen.look.metrics
        self._pixel_ratio = painter.device().devicePixelRatioF()

    def icon(self, name: str, x: int, row_y: int, opacity: float = 1.0) -> None:
        size = self.metrics.icon_size
        self.painter.setOpacity(opacity)
        pixmap = icon_pixmap(name, self.theme, size, self._pixel_ratio)
        self.painter.drawPixmap(x, row_y + (self.metrics.row_height - size + 1) // 2, pixmap)
        self.painter.setOpacity(1.0)

    def cover(self, left: int, row_y: int, colour: QColor) -> None:
        """Paint over a row from `left` on, so that the text fades out just before it."""
        height = self.metrics.row_height
        self.painter.fillRect(left, row_y, self.screen.width - left, height, colour)
        for step in range(1, _FADE_STEPS):
            self.painter.setOpacity(1 - step / _FADE_STEPS)
            self.painter.fillRect(left - step * _FADE_STEP_WIDTH, row_y, _FADE_STEP_WIDTH, height, colour)
        self.painter.setOpacity(1.0)

    def label(self, text: str, x: int, row_y: int, colour: QColor) -> None:
        self.painter.setFont(self.metrics.label_font)
        self.painter.setPen(colour)
        self.painter.drawText(x, row_y + self.metrics.baseline, text)
