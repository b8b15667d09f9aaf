"""The user's choices of how a log is shown, and the sizes that follow from them."""

import math

from PySide6.QtGui import QFont, QFontInfo, QFontMetricsF

from viewer.ui.log_view.search_spans import SearchSpans
from viewer.ui.log_view.styling import Styler
from viewer.ui.log_view.time_labels import TimestampMode
from viewer.ui.theme import Theme, default_log_font, load_theme

_LEADING = 1.45  # times the size of the font
_SAMPLE = "0" * 64  # Qt rounds widths to 1/64 of a pixel


class Metrics:
    def __init__(self, font: QFont) -> None:
        self.font = QFont(font)
        self.font.setKerning(False)
        self.bold_font = QFont(self.font)
        self.bold_font.setBold(True)
        self.label_font = QFont()  # for what the view adds, so that it is not taken for the log's own text
        if font.pointSizeF() > 0:
            self.label_font.setPointSizeF(font.pointSizeF() * 0.9)
        self.label_metrics = QFontMetricsF(self.label_font)
        sizes = QFontMetricsF(self.font)
        self.char_width = max(1.0, sizes.horizontalAdvance(_SAMPLE) / len(_SAMPLE))
        self.row_height = max(1, math.ceil(sizes.height()), round(QFontInfo(self.font).pixelSize() * _LEADING))
        self.baseline = round((self.row_height - sizes.height()) / 2 + sizes.ascent())
        self.icon_size = max(2, round(self.row_height * 0.375) * 2)
        self.padding = max(2, round(self.char_width * 0.75))

    def label_width(self, text: str) -> int:
        return math.ceil(self.label_metrics.horizontalAdvance(text))


class Look:
    def __init__(self) -> None:
        self.metrics = Metrics(default_log_font())
        self.is_wrapped = False
        self.is_readable = True  # structured records are not shown as written
        self.timestamp_mode = TimestampMode.WRITTEN
        self.search = SearchSpans()
        self.styler = Styler(load_theme("light"), self.search)
        self.running_seconds = 0.0  # added to the time of a running step, so that it ticks between lines

    @property
    def theme(self) -> Theme:
        return self.styler.theme
