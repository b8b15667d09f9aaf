"""How the user likes logs shown. One set serves all tabs."""

from dataclasses import asdict, dataclass, field, fields, replace
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QFont

from viewer.ui.model.stored import items_of, value_of
from viewer.ui.storage.json_file import JsonFile
from viewer.ui.theme import default_log_font

_FEWEST_POINTS, _MOST_POINTS = 5, 48


@dataclass(frozen=True)
class Settings:
    """The content of settings.json, whose keys are these field names."""

    theme: str = "system"
    font_family: str = ""
    font_size: int = 0  # in points; 0 for the usual size
    zoom: int = 0  # points added to that
    wrap: bool = False
    readable_records: bool = True
    timestamps: str = "automatic"
    side_panel: bool = True
    editor: str = ""
    checkouts: list[str] = field(default_factory=list)  # folders that hold the files which logs name, the latest first
    highlights: dict[str, int] = field(default_factory=dict)  # each word's colour

    def font(self) -> QFont:
        font = default_log_font()
        if self.font_family:
            font.setFamily(self.font_family)
        font.setPointSize(self.points)
        return font

    @property
    def points(self) -> int:
        return min(max((self.font_size or default_log_font().pointSize()) + self.zoom, _FEWEST_POINTS), _MOST_POINTS)


class Preferences(QObject):
    """The current `Settings`, stored as they change."""

    changed = Signal()

    def __init__(self, file: JsonFile, parent: QObject) -> None:
        super().__init__(parent)
        self._file = file
        stored, defaults = file.read(), asdict(Settings())
        values = {each.name: value_of(stored, each.name, defaults[each.name]) for each in fields(Settings)}
        values["highlights"] = {word: colour for word, colour in values["highlights"].items() if type(colour) is int}
        values["checkouts"] = items_of(stored, "checkouts", str)
        self.settings = Settings(**values)

    def change(self, **values: Any) -> None:
        self.settings = replace(self.settings, **values)
        with self._file.changing() as stored:
            stored.update(values)
        self.changed.emit()

    def zoom_by(self, points: int) -> None:
        zoomed = replace(self.settings, zoom=self.settings.zoom + points)
        if zoomed.points != self.settings.points:
            self.change(zoom=zoomed.zoom)

    def toggle_highlight(self, word: str) -> None:
        highlights = dict(self.settings.highlights)
        if highlights.pop(word, None) is None:
            highlights[word] = min(set(range(len(highlights) + 1)) - set(highlights.values()))
        self.change(highlights=highlights)
