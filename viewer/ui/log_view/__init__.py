"""The widget that shows a log. It knows no files or threads: it is given `Content`, and reports what the user does.

Text flows one way: `line_reader` -> `rewording` -> `typesetter` -> `screen` -> `painting`.
A *line* is in the log, a *row* is a place among the lines on show, and a *column* counts visible characters.
"""

from viewer.ui.log_view.cursor import Selection
from viewer.ui.log_view.time_labels import TimestampMode
from viewer.ui.log_view.view import LogView
from viewer.ui.model.content import Content

__all__ = ["Content", "LogView", "Selection", "TimestampMode"]
