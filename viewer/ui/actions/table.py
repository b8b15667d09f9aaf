"""Every command, with its place in the menus and its keys."""

from viewer.problems import Severity
from viewer.ui.actions import handlers, submenus
from viewer.ui.actions.command import Command, Entry, Submenu
from viewer.ui.actions.key_list import show_keys
from viewer.ui.filter_state import FilterState

_SIDEWAYS_COLUMNS = 8

# fmt: off
_FILE: tuple[Entry, ...] = (
    Command("open", "&Open…", ("Ctrl+O",), on_workspace=lambda space: space.opening.ask()),
    Submenu("recent", "Open &Recent", submenus.fill_recent),
    Command("paste", "Open from &Clipboard", ("Ctrl+V",), on_workspace=lambda space: space.opening.paste()),
    Command("reload", "Re&load", ("F5",), on_tab=lambda tab: tab.reload()),
    None,
    Command("save_view", "&Save Shown Lines…", ("Ctrl+S",),
            on_tab=lambda tab: tab.exporting.ask_to_save(tab.exporting.view())),
    Command("save_selection", "Save S&election…", ("Ctrl+Shift+S",),
            on_tab=lambda tab: tab.exporting.ask_to_save(tab.exporting.selection())),
    Command("save_step", "Save S&tep…",
            on_tab=lambda tab: tab.exporting.ask_to_save(tab.exporting.step(tab.display.current_step))),
    None,
    Command("close", "Close Ta&b", ("Ctrl+W",), on_tab=lambda tab: tab.close_requested.emit()),
    Command("quit", "&Quit", ("Ctrl+Q",), on_workspace=lambda space: space.window.close()),
)

_EDIT: tuple[Entry, ...] = (
    Command("copy", "&Copy", ("Ctrl+C",), on_tab=lambda tab: tab.exporting.copy(tab.exporting.selection())),
    Command("copy_numbered", "Copy with Line &Numbers", ("Ctrl+Alt+C",),
            on_tab=lambda tab: tab.exporting.copy(tab.exporting.selection(), numbered=True)),
    Command("copy_bare", "Copy without &Timestamps", ("Ctrl+Shift+C",),
            on_tab=lambda tab: tab.exporting.copy(tab.exporting.selection(), without_stamps=True)),
    Command("copy_step", "Copy Ste&p",
            on_tab=lambda tab: tab.exporting.copy(tab.exporting.step(tab.display.current_step))),
    Command("copy_report", "Copy &Report", ("Ctrl+Shift+R",),
            on_tab=lambda tab: tab.exporting.copy_report(tab.origin.name)),
    Command("select_all", "Select &All", ("Ctrl+A",), on_tab=lambda tab: tab.view.select_all()),
    None,
    Command("mark", "&Mark Line", (), ("m",), on_tab=lambda tab: tab.display.toggle_mark(tab.view.current_line)),
    Command("clear_marks", "Clear Mar&ks", on_tab=lambda tab: tab.display.clear_marks()),
    Command("highlight", "&Highlight Selection", ("Ctrl+H",), ("H",), on_workspace=handlers.toggle_highlight),
    Command("clear_highlights", "C&lear Highlights",
            on_workspace=lambda space: space.store.preferences.change(highlights={})),
    None,
    Command("open_reference", "&Open File or Link on Line", (), ("o",),
            on_tab=lambda tab: tab.line_actions.open_first_reference()),
    Command("editor", "Set &Editor…", on_workspace=handlers.ask_editor),
)

_SEARCH: tuple[Entry, ...] = (
    Command("find", "&Find…", ("Ctrl+F",), ("/",), on_tab=lambda tab: tab.finding.open()),
    Command("find_next", "Find &Next", ("F3",), ("n",), on_tab=lambda tab: tab.finding.step()),
    Command("find_previous", "Find &Previous", ("Shift+F3",), ("N",),
            on_tab=lambda tab: tab.finding.step(backwards=True)),
    Command("find_selection", "Find &Selection", (), ("*",), on_tab=lambda tab: tab.finding.find_selection()),
    None,
    Command("filter", "F&ilter…", ("Ctrl+Shift+F",), ("&",), on_tab=lambda tab: tab.filter_panel.input.activate()),
    Command("show_only", "Show &Only Lines with Selection", (), ("+",),
            on_tab=lambda tab: tab.filtering.add_selection(excludes=False)),
    Command("hide", "&Hide Lines with Selection", (), ("-",),
            on_tab=lambda tab: tab.filtering.add_selection(excludes=True)),
    Command("filter_step", "Show Only This S&tep", on_tab=lambda tab: tab.filtering.keep_step()),
    Command("flip", "Flip between Filtered and &Whole Log", ("Ctrl+T",), ("t",),
            on_tab=lambda tab: tab.filtering.flip()),
    Command("clear_filter", "&Clear Filter", ("Ctrl+Shift+X",),
            on_tab=lambda tab: tab.filter_panel.set_state(FilterState())),
    Submenu("saved_filters", "Sa&ved Filters", submenus.fill_saved_filters, needs_log=True),
)

_VIEW: tuple[Entry, ...] = (
    Command("follow", "&Follow", (), ("f", "F"), on_tab=lambda tab: tab.set_following(not tab.view.is_following),
            is_checked=lambda space: bool(space.tabs.current and space.tabs.current.view.is_following)),
    Command("wrap", "&Wrap Lines", ("Alt+Z",), on_workspace=handlers.toggler("wrap"),
            is_checked=lambda space: space.store.preferences.settings.wrap),
    Command("side_panel", "Steps and &Problems", ("Ctrl+B",), on_workspace=handlers.toggler("side_panel"),
            is_checked=lambda space: space.store.preferences.settings.side_panel),
    Command("line_in_full", "&Line in Full…", ("Ctrl+I",), ("p",), on_tab=lambda tab: tab.line_actions.show_in_full()),
    None,
    Command("fold", "Fold or &Unfold Step", (), ("Enter",), on_tab=lambda tab: tab.jumps.toggle_fold()),
    Command("fold_all", "Fold &All", (), ("<",), on_tab=lambda tab: tab.jumps.set_all_folded(True)),
    Command("unfold_all", "U&nfold All", (), (">",), on_tab=lambda tab: tab.jumps.set_all_folded(False)),
    None,
    Submenu("timestamps", "Ti&mestamps", submenus.fill_timestamps),
    Submenu("format", "F&ormat", submenus.fill_formats, needs_log=True),
    Submenu("encoding", "&Encoding", submenus.fill_encodings, needs_log=True),
    Command("as_stored", "Lines as &Stored",
            on_tab=lambda tab: tab.read_with(as_stored=not tab.origin.options.as_stored),
            is_checked=lambda space: bool(space.tabs.current and space.tabs.current.origin.options.as_stored)),
    None,
    Submenu("theme", "&Theme", submenus.fill_themes),
    Command("font", "&Choose Font…", on_workspace=handlers.ask_font),
    Command("zoom_in", "Zoom &In", ("Ctrl++", "Ctrl+="), on_workspace=lambda space: space.store.preferences.zoom_by(1)),
    Command("zoom_out", "&Zoom Out", ("Ctrl+-",), on_workspace=lambda space: space.store.preferences.zoom_by(-1)),
    Command("zoom_reset", "&Reset Zoom", ("Ctrl+0",),
            on_workspace=lambda space: space.store.preferences.change(zoom=0)),
)

_GO: tuple[Entry, ...] = (
    Command("cause", "Likely &Cause", ("Ctrl+E",), ("c",), on_tab=lambda tab: tab.jumps.to_cause()),
    Command("next_error", "Next &Error", ("F8",), ("e",), on_tab=lambda tab: tab.jumps.to_problem(Severity.ERROR)),
    Command("previous_error", "Previous E&rror", ("Shift+F8",), ("E",),
            on_tab=lambda tab: tab.jumps.to_problem(Severity.ERROR, backwards=True)),
    Command("next_warning", "Next &Warning", ("F7",), ("w",),
            on_tab=lambda tab: tab.jumps.to_problem(Severity.WARNING)),
    Command("previous_warning", "Previous Warn&ing", ("Shift+F7",), ("W",),
            on_tab=lambda tab: tab.jumps.to_problem(Severity.WARNING, backwards=True)),
    Command("next_step", "Next &Step", (), ("}",), on_tab=lambda tab: tab.jumps.to_next_step()),
    Command("previous_step", "Previous Ste&p", (), ("{",), on_tab=lambda tab: tab.jumps.to_next_step(backwards=True)),
    Command("next_mark", "Next &Mark", (), ("]",), on_tab=lambda tab: tab.jumps.to_mark()),
    Command("previous_mark", "Previous Mar&k", (), ("[",), on_tab=lambda tab: tab.jumps.to_mark(backwards=True)),
    None,
    Command("first", "&First Line", ("Ctrl+Home",), ("g",), on_tab=lambda tab: tab.jumps.to_first()),
    Command("last", "L&ast Line", ("Ctrl+End",), ("G",), on_tab=lambda tab: tab.jumps.to_last()),
    Command("line", "&Line…", ("Ctrl+G", "Ctrl+L"), (":",), on_tab=handlers.ask_line),
    Command("back", "&Back", ("Alt+Left",), on_tab=lambda tab: tab.jumps.back()),
    Command("forward", "F&orward", ("Alt+Right",), on_tab=lambda tab: tab.jumps.forward()),
    None,
    Command("next_tab", "Next &Tab", ("Ctrl+Tab", "Ctrl+PgDown"), on_workspace=lambda space: space.tabs.turn(1)),
    Command("previous_tab", "Pre&vious Tab", ("Ctrl+Shift+Tab", "Ctrl+PgUp"),
            on_workspace=lambda space: space.tabs.turn(-1)),
    Command("next_panel", "&Next Panel", ("F6",), on_tab=handlers.focus_next_panel),
)

_HELP: tuple[Entry, ...] = (
    Command("keys", "&Keys", ("F1",), ("?",), on_workspace=lambda space: show_keys(space.window, key_groups())),
    Command("demo", "Open the &Demo Log", on_workspace=lambda space: space.opening.open_demo()),
    Command("about", "&About steplog", on_workspace=handlers.show_about),
)

# In no menu.
MOVES = (
    Command("down", "Line Down", (), ("j",), on_tab=lambda tab: tab.view.move_lines(1)),
    Command("up", "Line Up", (), ("k",), on_tab=lambda tab: tab.view.move_lines(-1)),
    Command("left", "Left", (), ("h",), on_tab=lambda tab: tab.view.scroll_columns(-_SIDEWAYS_COLUMNS)),
    Command("right", "Right", (), ("l",), on_tab=lambda tab: tab.view.scroll_columns(_SIDEWAYS_COLUMNS)),
    Command("page_down", "Page Down", (), ("Space",), on_tab=lambda tab: tab.view.move_pages(1)),
    Command("page_up", "Page Up", (), ("b",), on_tab=lambda tab: tab.view.move_pages(-1)),
    Command("escape", "Back to the Log; Close Find", ("Esc",), on_tab=handlers.escape),
)
# fmt: on

MENUS = {"&File": _FILE, "&Edit": _EDIT, "&Search": _SEARCH, "&View": _VIEW, "&Go": _GO, "&Help": _HELP}
LOG_MENU = (
    *("copy", "copy_numbered", "copy_bare", "save_selection", None),
    *("find_selection", "show_only", "hide", "highlight", None),
    *("mark", "line_in_full"),
)
STEP_MENU = (None, "filter_step", "copy_step", "save_step")


def key_groups() -> dict[str, list[Command]]:
    """The commands that have keys, under the names of their menus."""
    return {
        title.replace("&", ""): [each for each in entries if isinstance(each, Command) and (each.keys or each.letters)]
        for title, entries in {**MENUS, "Move": MOVES}.items()
    }
