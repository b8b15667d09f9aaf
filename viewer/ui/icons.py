"""Icons from `resources/icons/`, in the theme's colours. Each status has a shape of its own as well as a colour."""

from collections.abc import Iterable
from functools import cache, lru_cache

from PySide6.QtCore import QByteArray, Qt
from PySide6.QtGui import QColor, QGuiApplication, QIcon, QPainter, QPixmap
from PySide6.QtSvg import QSvgRenderer

from viewer.formats.rules import Severity
from viewer.support.folders import resource_folder
from viewer.ui.theme import Theme

_APPLICATION_SIZES = (16, 32, 64, 128)
SEVERITY_SHAPES = {Severity.ERROR: "failed", Severity.WARNING: "warning"}


@cache
def application_icon() -> QIcon:
    return _icon_of(_drawing("steplog"), _APPLICATION_SIZES)


@cache
def icon(name: str, theme: Theme, points: int = 16) -> QIcon:
    """`name` is a file in `resources/icons/`, without its ending. It is drawn for the screens that there are."""
    scales = {1.0, 2.0, *(screen.devicePixelRatio() for screen in QGuiApplication.screens())}
    return _icon_of(_coloured(name, theme), [round(points * scale) for scale in scales])


def severity_icon(severity: Severity, theme: Theme) -> QIcon:
    return icon(SEVERITY_SHAPES[severity], theme)


@lru_cache(256)
def icon_pixmap(name: str, theme: Theme, size: int, pixel_ratio: float) -> QPixmap:
    """An icon drawn for exactly this size and screen, for those who paint by hand."""
    pixmap = _render(QSvgRenderer(QByteArray(_coloured(name, theme).encode())), round(size * pixel_ratio))
    pixmap.setDevicePixelRatio(pixel_ratio)
    return pixmap


def _colour_of(name: str, theme: Theme) -> QColor:
    meanings = {
        "passed": theme.success,
        "failed": theme.error,
        "warning": theme.warning,
        "running": theme.accent,
        "mark": theme.mark,
    }
    return meanings.get(name, theme.dimmed)


def _coloured(name: str, theme: Theme) -> str:
    """In a drawing, white stands for what is cut out of the shape."""
    drawing = _drawing(name).replace("currentColor", _colour_of(name, theme).name())
    return drawing.replace("white", theme.background.name())


@cache
def _drawing(name: str) -> str:
    return (resource_folder() / "icons" / f"{name}.svg").read_text(encoding="utf-8")


def _icon_of(drawing: str, sizes: Iterable[int]) -> QIcon:
    renderer = QSvgRenderer(QByteArray(drawing.encode()))
    result = QIcon()
    for size in sizes:
        pixmap = _render(renderer, size)
        result.addPixmap(pixmap)
        result.addPixmap(pixmap, QIcon.Mode.Selected)  # or the style would tint it in a selected row
    return result


def _render(renderer: QSvgRenderer, pixels: int) -> QPixmap:
    pixmap = QPixmap(pixels, pixels)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        renderer.render(painter)
    return pixmap
