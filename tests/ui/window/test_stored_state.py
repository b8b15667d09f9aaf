import json

import pytest

LOG = "alpha\nbeta\ngamma\nbeta again\n"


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


def test_files_of_version_1_open_whole(start, write_log, home):
    path = write_log(LOG)
    term = {"text": "^B", "regex": True, "ignore_case": True, "whole_word": False, "excludes": False, "on": True}
    files = {
        "config/settings.json": {"theme": "dark", "font_size": 13, "timestamps": "gap", "highlights": {"beta": 2}},
        "config/filters.json": {"filters": {"Mine": {"terms": [term], "context": 0, "level": None}}},
        "state/session.json": {"tabs": [{"path": str(path), "line": 3}], "searches": ["gamma"]},
    }
    for name, content in files.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps({"version": 1, **content}))
    user = start()
    settings = user.window.store.preferences.settings
    assert (settings.points, settings.timestamps, settings.highlights, user.line) == (13, "gap", {"beta": 2}, 3)
    user.choose_in("saved_filters", "Mine")
    user.press("Ctrl+F", "Up")
    assert (user.shown, user.tab.find_bar.input.field.text()) == ([2, 4], "gamma")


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
