"""The layout and the open logs, from one run to the next."""

from pathlib import Path

from viewer.source import SourceOptions
from viewer.ui.filter_state import FilterState
from viewer.ui.origin import Origin
from viewer.ui.storage.json_file import items_of, value_of
from viewer.ui.storage.store import Store
from viewer.ui.tab.log_tab import LogTab
from viewer.ui.tabs import Tabs

_WIDEST_SIDE = 10_000


def save_session(store: Store, tabs: Tabs) -> None:
    """Pipes and pasted text cannot be read again, and are left out."""
    kept = [tab for tab in tabs if tab.origin.is_stored_file]
    store.save_session(
        side_width=tabs.side_width,
        tabs=[_tab_json(tab) for tab in kept],
        current_tab=kept.index(tabs.current) if tabs.current in kept else 0,
    )


def stored_side_width(store: Store) -> int:
    return min(max(value_of(store.session(), "side_width", 0), 0), _WIDEST_SIDE)


def restore_tabs(store: Store, tabs: Tabs) -> None:
    stored = store.session()
    for entry in items_of(stored, "tabs", dict):
        origin = _read_origin(entry)
        if not origin.is_stored_file:
            store.notify(f"{origin.path} was open last time, and is gone")
            continue
        tab = tabs.open(origin)
        tab.filter_panel.set_state(FilterState.from_json(entry.get("filter")))
        if value_of(entry, "following", False):
            tab.set_following(True)
        elif (line := value_of(entry, "line", 0)) > 1:
            tab.jumps.to_line(line - 1)
    tabs.setCurrentIndex(min(max(value_of(stored, "current_tab", 0), 0), tabs.count() - 1))


def _tab_json(tab: LogTab) -> dict[str, object]:
    return {
        "path": str(tab.origin.path),
        "format": tab.origin.format,
        **tab.origin.options._asdict(),
        "line": (tab.display.current_line or 0) + 1,
        "following": tab.view.is_following,
        "filter": tab.filter_panel.state.to_json(),
    }


def _read_origin(entry: object) -> Origin:
    options = SourceOptions(
        encoding=value_of(entry, "encoding", "") or None,
        as_stored=value_of(entry, "as_stored", False),
        allow_binary=value_of(entry, "allow_binary", False),
        member=value_of(entry, "member", "") or None,
    )
    return Origin(Path(value_of(entry, "path", "")), None, options, value_of(entry, "format", "") or None)
