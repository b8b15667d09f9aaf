"""The commands that take more than one call."""

from collections.abc import Callable

from PySide6.QtCore import qVersion

from viewer import __version__
from viewer.ui.actions.command import Workspace
from viewer.ui.dialogs import prompts
from viewer.ui.tab.log_tab import LogTab


def toggler(setting: str) -> Callable[[Workspace], None]:
    def toggle(space: Workspace) -> None:
        preferences = space.store.preferences
        preferences.change(**{setting: not getattr(preferences.settings, setting)})

    return toggle


def toggle_highlight(space: Workspace) -> None:
    if (tab := space.tabs.current) and (word := tab.finding.selected_text() or tab.view.word_at_cursor()):
        space.store.preferences.toggle_highlight(word)


def ask_editor(space: Workspace) -> None:
    preferences = space.store.preferences
    prompts.ask_editor(space.window, preferences.settings.editor, lambda text: preferences.change(editor=text))


def ask_font(space: Workspace) -> None:
    preferences = space.store.preferences
    prompts.ask_font(
        space.window,
        preferences.settings.font(),
        lambda font: preferences.change(font_family=font.family(), font_size=font.pointSize(), zoom=0),
    )


def ask_line(tab: LogTab) -> None:
    def go(text: str) -> None:
        digits = text.strip().replace(",", "")
        if digits.isascii() and digits.isdigit() and len(digits) < 19:
            tab.jumps.to_line(max(0, int(digits) - 1))
        else:
            tab.told.emit(f"{text!r} is not a line number")

    count = len(tab.display.snapshot.lines) if tab.display.snapshot else 0
    prompts.ask_text(tab, "Go to line", f"Line, from 1 to {count:,}:", "", go)


def show_only_step(tab: LogTab, step: int) -> None:
    """From its start, unless the user is already inside it."""
    snapshot, line = tab.display.snapshot, tab.display.current_line
    if snapshot and step < len(snapshot.steps):
        if line is None or step not in snapshot.steps.path(line):
            tab.jumps.to_step(step)
        tab.filtering.keep_step(step)


def focus_next_panel(tab: LogTab) -> None:
    side = tab.side_panel
    panels = [
        tab.view,
        side.steps.outline,
        side.problems.outline,
        tab.find_bar.input.field,
        tab.filter_panel.input.field,
    ]
    shown = [panel for panel in panels if panel.isVisible()]
    place = next((place for place, panel in enumerate(shown) if panel.hasFocus()), -1)
    if shown:
        shown[(place + 1) % len(shown)].setFocus()


def escape(tab: LogTab) -> None:
    """The matches stay painted on the way back to the log, so that n and N have something to go by."""
    if tab.view.hasFocus():
        tab.finding.close()
    tab.setFocus()


def show_about(space: Workspace) -> None:
    text = f"steplog {__version__}\nOpen any log, and see why it failed.\n\nBuilt on Qt {qVersion()}, under the LGPL."
    prompts.tell(space.window, "About steplog", text)
