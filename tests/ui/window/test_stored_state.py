import hashlib
import json
import os
import signal
import subprocess
import sys

import pytest

LOG = "alpha\nbeta\ngamma\nbeta again\n"


def store(home, files):
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps({"version": 1, **content}))


def test_files_position_filter_marks_and_settings_come_back(start, write_log):
    user = start(write_log("other\n", "other.log"), write_log(LOG))
    user.press("Ctrl+PgDown", "Alt+Z", "Ctrl+=")
    user.type("jjjm&beta")
    user.choose_in("theme", "Dark")
    user.leave()
    user = start()
    assert (user.window.tabs.count(), user.line, user.shown, user.tab.model.marks) == (2, 4, [2, 4], {3})
    settings = user.window.store.preferences.settings
    assert (settings.wrap, settings.zoom, user.window.theme.is_dark) == (True, 1, True)
    assert user.window.store.recent_files()[0].endswith("test.log")


def test_files_that_lack_keys_open(start, write_log, home):
    path = write_log(LOG)
    term = {"text": "^B", "regex": True, "ignore_case": True, "whole_word": False, "excludes": False, "on": True}
    files = {
        "config/settings.json": {"theme": "dark", "font_size": 13, "timestamps": "gap", "highlights": {"beta": 2}},
        "config/filters.json": {"filters": {"Mine": {"terms": [term], "context": 0, "level": None}}},
        "state/session.json": {"tabs": [{"path": str(path), "line": 3}], "searches": ["gamma"]},
    }
    store(home, files)
    user = start()
    settings = user.window.store.preferences.settings
    assert (settings.points, settings.timestamps, settings.highlights, user.line) == (13, "gap", {"beta": 2}, 3)
    user.choose_in("saved_filters", "Mine")
    user.press("Ctrl+F", "Up")
    assert (user.shown, user.tab.find_bar.input.field.text()) == ([2, 4], "gamma")


def test_all_that_the_first_release_stored_opens_whole(start, write_log, home):
    """These are the files that it wrote, but for the path."""
    path = write_log(
        "::group::build\n10:00:01 alpha\n10:00:02 beta\n10:00:03 a.c:1:1: error: beta\n10:00:04 beta gamma\n"
        "::endgroup::\nbeta outside\n"
    )
    term = {"text": "beta", "regex": True, "ignore_case": False, "whole_word": False, "excludes": False, "on": True}
    wanted = {"terms": [term, {**term, "text": "gamma", "excludes": True}], "match_all": False, "level": "warning"}
    wanted |= {"step": "build", "step_line": None, "marked_only": False, "since": "10:00:02", "until": "", "context": 0}
    tab = {"path": str(path), "format": "github", "encoding": "cp1252", "as_stored": False, "allow_binary": False}
    tab |= {"member": None, "line": 4, "following": False, "filter": wanted}
    settings = {"wrap": True, "zoom": 1, "side_panel": False, "highlights": {"a": 0}, "timestamps": "hidden"}
    name = hashlib.blake2b(os.fsencode(f"{path}\n"), digest_size=12).hexdigest()
    store(
        home,
        {
            "config/settings.json": settings,
            "config/filters.json": {"filters": {"Mine": wanted}},
            "state/session.json": {"recent_files": [str(path)], "side_width": 333, "tabs": [tab], "current_tab": 0},
            f"state/marks/{name}.json": {"marks": {"4": "74d4ae4aee81609d24c86930"}},
        },
    )
    user = start()
    assert (user.line, user.shown, user.tab.model.marks, user.window.store.notices) == (4, [4], {3}, [])
    assert vars(user.window.store.preferences.settings).items() >= settings.items()
    user.choose("clear_filter")
    user.choose_in("saved_filters", "Mine")
    user.leave()
    session = json.loads((home / "state" / "session.json").read_text())
    (kept,) = session["tabs"]
    assert (session["version"], session["side_width"], session["recent_files"]) == (1, 333, [str(path)])
    assert {**kept, "filter": {key: kept["filter"][key] for key in wanted}}.items() >= tab.items()


def test_of_100_tabs_only_the_one_in_front_is_loaded_and_none_is_lost(start, write_log, home):
    tabs = [{"path": str(write_log(LOG, f"{number}.log")), "line": 3} for number in range(100)]
    store(home, {"state/session.json": {"tabs": tabs, "current_tab": 40}})
    user = start()
    assert (user.window.tabs.count(), [tab.model.origin.name for tab in user.window.tabs]) == (100, ["40.log"])
    user.leave()
    user = start()
    user.press("Ctrl+PgDown")
    assert (user.window.tabs.count(), user.tab.model.origin.name, user.line) == (100, "41.log", 3)


@pytest.mark.skipif(sys.platform == "win32", reason="has no SIGTERM to catch")
def test_being_told_to_end_keeps_the_tabs(write_log, home, qtbot):
    path, session = write_log(LOG), home / "state" / "session.json"
    with subprocess.Popen([sys.executable, "-m", "viewer", path], stdin=subprocess.DEVNULL) as program:
        try:
            qtbot.waitUntil(session.exists, timeout=30_000)  # it holds the recent files as soon as the log is opened
        finally:
            program.terminate()
    assert program.returncode == 128 + signal.SIGTERM
    assert [tab["path"] for tab in json.loads(session.read_text())["tabs"]] == [str(path)]


def test_a_filter_is_saved_by_name(start, write_log):
    user = start("-e", "beta", write_log(LOG))
    user.choose_in("saved_filters", "Save This Filter…")
    user.answer("R&D")
    other = start(write_log("beta\nno\n", "other.log"))
    other.choose_in("saved_filters", "R&&D")
    other.settle()
    assert other.shown == [1]


def test_two_windows_keep_each_others_marks(start, write_log):
    path = write_log(LOG)
    first, second = start(path), start(path)
    first.tab.model.toggle_mark(0)
    second.tab.model.toggle_mark(2)
    assert start(path).tab.model.marks == {0, 2}


def test_marks_are_not_shown_on_other_content(start, write_log):
    user = start(write_log(LOG))
    user.type("jm")
    user.leave()
    assert not start(write_log("quite\nbeta\nnew\n")).tab.model.marks
    assert start(write_log(LOG)).tab.model.marks == {1}


@pytest.mark.parametrize(
    ("content", "reason"), [('{"version": 1, "wr', "damaged"), ("[]", "damaged"), ('{"version": 7}', "newer")]
)
def test_a_file_that_cannot_be_used_is_kept_aside(start, home, content, reason):
    (home / "config").mkdir(parents=True)
    (home / "config" / "settings.json").write_text(content)
    user = start()
    user.press("Alt+Z")
    assert reason in user.window.notices.label.text()
    assert [path.read_text() for path in (home / "config").glob("*.kept-*")] == [content]


def test_values_of_the_wrong_type_give_way_to_defaults_and_unknown_keys_stay(start, home):
    (home / "config").mkdir(parents=True)
    (home / "config" / "settings.json").write_text('{"version": 1, "zoom": "big", "highlights": {"a": []}, "later": 1}')
    start().press("Ctrl+=")
    stored = json.loads((home / "config" / "settings.json").read_text())
    assert (stored["zoom"], stored["later"]) == (1, 1)


def test_a_folder_that_cannot_be_written_is_told(start, write_log, home):
    home.mkdir()
    (home / "state").write_text("a file in the folder's place")
    user = start(write_log(LOG))
    user.type("m")
    assert (user.tab.model.marks, "Cannot" in user.window.notices.label.text()) == ({0}, True)


def test_the_window_knows_the_theme_that_was_chosen_last(start):
    user = start()
    user.window.store.preferences.change(theme="dark")
    assert user.window.theme.is_dark
    assert user.window.theme.background.name() in user.window.styleSheet()
