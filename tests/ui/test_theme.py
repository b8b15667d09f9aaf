import pytest
from PySide6.QtGui import QPalette

from viewer.problems import Severity
from viewer.steps import Status
from viewer.text.ansi import PLAIN, apply_code
from viewer.ui.icons import application_icon, icon, icon_pixmap, severity_icon
from viewer.ui.log_view.styling import LEAST_CONTRAST, contrast, formats_of
from viewer.ui.theme import load_theme


@pytest.fixture(params=["light", "dark"])
def theme(request):
    return load_theme(request.param)


def least_contrast(format, theme):
    text = format.foreground().color() if format.hasProperty(format.Property.ForegroundBrush) else theme.text
    has_background = format.hasProperty(format.Property.BackgroundBrush)
    backgrounds = [format.background().color()] if has_background else formats_of(theme).row_backgrounds
    return min(contrast(text, background) for background in backgrounds)


def test_highlights_and_matches_are_readable_on_every_row(theme):
    formats = formats_of(theme)
    words = map(formats.word, range(len(theme.highlights)))
    for format in (*formats.roles.values(), *words, formats.selected, formats.match, formats.current_match):
        assert least_contrast(format, theme) >= LEAST_CONTRAST, format.foreground().color().name()


def test_text_is_readable_on_the_window(theme):
    for text in (theme.text, theme.dimmed, theme.accent, theme.error, theme.warning, theme.success, theme.mark):
        assert min(contrast(text, behind) for behind in (theme.window, theme.button)) >= LEAST_CONTRAST


@pytest.mark.parametrize("code", ["38;5;{}", "2;38;5;{}", "48;5;{}", "7;38;5;{}", "38;5;{0};48;5;{0}"])
def test_any_terminal_colour_is_readable(theme, code):
    for number in range(256):
        format = formats_of(theme).of_style(apply_code(PLAIN, code.format(number).encode()))
        assert least_contrast(format, theme) >= LEAST_CONTRAST, number


def test_a_readable_terminal_colour_is_left_as_it_is(theme):
    assert formats_of(theme).of_style(apply_code(PLAIN, b"31")).foreground().color() == theme.ansi[1]


def test_the_palette_is_the_themes(theme):
    assert theme.palette().color(QPalette.ColorRole.Base) == theme.background
    assert theme.is_dark == (theme.background.lightness() < theme.text.lightness())


def test_each_status_and_severity_has_a_shape_of_its_own(theme):
    def shape(drawn):
        image = drawn.pixmap(32).toImage()
        return tuple(image.pixelColor(x, y).alpha() > 127 for x in range(32) for y in range(32))

    icons = [*(icon(status.value, theme) for status in Status), severity_icon(Severity.WARNING, theme)]
    assert len({shape(each) for each in icons}) == len(icons)
    names = ("follow", "filter", "search", "close", "up", "down", "copy", "open", "info", "star")
    assert all(any(shape(each)) for each in (application_icon(), *(icon(name, theme) for name in names)))


def test_an_icon_has_the_pixels_of_its_screen(theme):
    assert icon_pixmap("failed", theme, 14, 2.0).width() == 28
