"""Keep any colour that a log asks for readable, by the measure of WCAG 2."""

from collections.abc import Sequence

from PySide6.QtGui import QColor

from viewer.ui.theme import blend

LEAST_CONTRAST = 4.5
_STEPS = 20


def contrast(colour: QColor, other: QColor) -> float:
    darker, lighter = sorted((_luminance(colour), _luminance(other)))
    return (lighter + 0.05) / (darker + 0.05)


def readable(colour: QColor, backgrounds: Sequence[QColor]) -> QColor:
    """`colour`, moved towards black or white only as far as it takes to stand out on each background."""
    pole = max(QColor(0, 0, 0), QColor(255, 255, 255), key=lambda each: contrast(each, backgrounds[0]))
    hardest = min(backgrounds, key=lambda background: contrast(pole, background))
    for step in range(_STEPS):
        candidate = blend(colour, pole, step / _STEPS)
        is_on_pole_side = contrast(candidate, pole) < contrast(hardest, pole)
        if contrast(candidate, hardest) >= LEAST_CONTRAST and (is_on_pole_side or len(backgrounds) == 1):
            return candidate
    return pole


def _luminance(colour: QColor) -> float:
    red, green, blue = (
        share / 12.92 if share <= 0.04045 else ((share + 0.055) / 1.055) ** 2.4
        for share in (colour.redF(), colour.greenF(), colour.blueF())
    )
    return float(0.2126 * red + 0.7152 * green + 0.0722 * blue)
