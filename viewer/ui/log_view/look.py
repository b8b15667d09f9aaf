"""The user's choices of how a log is shown."""

from viewer.ui.fonts import default_log_font
from viewer.ui.log_view.metrics import Metrics
from viewer.ui.log_view.search_spans import SearchSpans
from viewer.ui.log_view.stamp_labels import TimestampMode
from viewer.ui.log_view.styling import Styler
from viewer.ui.theme import Theme, load_theme


class Look:
    def __init__(self) -> None:
        self.metrics = Metrics(default_log_font())
        self.is_wrapped = False
        self.timestamp_mode = TimestampMode.WRITTEN
        self.search = SearchSpans()
        self.styler = Styler(load_theme("light"), self.search)
        self.running_seconds = 0.0  # added to the time of a running step, so that it ticks between lines

    @property
    def theme(self) -> Theme:
        return self.styler.theme
