"""Use every command and panel at random while the files change. pytest-qt fails on any exception or Qt warning."""

import random
import sys
from contextlib import suppress
from itertools import count

import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QAbstractItemView, QApplication, QTabBar

from tests.system import NOT_FOUND
from tests.ui.window.builds import ERROR, job, requests, served, write_run
from tests.ui.window.user import OPENS_A_MENU, append
from viewer.source import SourceChangedError
from viewer.ui.panels.panel import Panel

TEXTS = [
    "::group::step",
    "::endgroup::",
    "a.c:1:1: error: no",
    "b.c:2:1: warning: odd",
    "FAILED tests/test_sum.py::test_two - assert 3 == 4",
    "\x1b[31mred",
    "漢字 " * 300,
    "10:00:01 a\rb",
    "",
]
LEAVE_THE_TAB = {"close", "quit", "paste", "demo", "open_reference", "merged"}


def one_log(folder):
    (folder / "test.log").touch()
    return [folder / "test.log"], [folder / "test.log"]


def run(folder):
    jobs = write_run(folder / "run")
    return [jobs], [*sorted(jobs.iterdir()), jobs / "3_late.txt"]


def merge(folder):
    logs = [folder / "api.log", folder / "db.log"]
    for first, path in enumerate(logs):
        append(path, served(path.stem, range(first, 200, 2)))
    return ["--merge", *logs], logs


def comparison(folder):
    append(folder / "passed.log", job())
    append(folder / "failed.log", job(error=ERROR))
    return ["--against", folder / "passed.log", folder / "failed.log"], [folder / "failed.log"]


def records(folder):
    append(folder / "api.log", requests(200))
    return [folder / "api.log"], [folder / "api.log"]


class Walk:
    def __init__(self, user, files, chance, is_timed):
        self._user, self._tab, self._files, self._chance, self._is_timed = user, user.tab, files, chance, is_timed
        self._seconds = count(200)

    def choose(self):
        actions = self._user.window.menus.actions
        actions[self._chance.choice(sorted(actions.keys() - LEAVE_THE_TAB))].trigger()

    def type(self):
        field = self._chance.choice([self._tab.filter_panel.input, self._tab.find_bar.input]).field
        field.setText(self._chance.choice(["", "", "e", "(", "漢", "level=error", "status>=", "status>200"]))

    def click(self):
        kinds = QAbstractButton, QAbstractItemView, QTabBar, Panel
        widgets = [each for kind in kinds for each in self._tab.findChildren(kind) if each.isVisible()]
        widget = self._chance.choice([self._tab.view, *(each for each in widgets if not _has_menu(each))])
        target = widget.viewport() if hasattr(widget, "viewport") else widget
        point = QPoint(self._chance.randrange(target.width() + 1), self._chance.randrange(min(target.height(), 90) + 1))
        QTest.mouseClick(target, Qt.MouseButton.LeftButton, pos=point)

    def resize(self):
        self._user.window.resize(self._chance.randrange(700, 1200), self._chance.randrange(300, 700))

    def append(self):
        append(self._chance.choice(self._files), self._text(self._chance.randrange(60)))

    def overwrite(self):
        self._chance.choice(self._files).write_text(self._text(1), encoding="utf-8")

    def rotate(self):
        if (path := self._chance.choice(self._files)).exists():
            path.replace(path.with_suffix(f".old-{next(self._seconds)}"))

    def _text(self, line_count):
        lines = self._chance.choices(TEXTS, k=line_count)
        if self._is_timed:
            return "".join(
                served(line, [next(self._seconds) // 4], self._chance.choice(["INFO", "ERROR"])) for line in lines
            )
        return "\n".join(lines)


def _has_menu(widget):
    return hasattr(widget, "menu") and widget.menu()


def dismiss():
    while popup := QApplication.activePopupWidget() or QApplication.activeModalWidget():
        popup.close()


def has_caught_up(document, path):
    """A merge that was reloaded while one of its logs was away names it, and goes on without it."""
    is_left_out = any(notice.text == f"{path}: {NOT_FOUND}" for notice in document.notices)
    return is_left_out or any("the very end" in text for text in document.lines.texts())


@OPENS_A_MENU
@pytest.mark.parametrize("seed", range(2))
@pytest.mark.parametrize("set_up", [one_log, run, merge, comparison, records])
def test_a_random_walk(start, tmp_path, qtbot, monkeypatch, set_up, seed):
    arguments, files = set_up(tmp_path)
    user, chance, fail = start(*arguments), random.Random(seed), sys.excepthook
    # The program tells of a line that has just been cut away in the status bar.
    monkeypatch.setattr(sys, "excepthook", lambda *fault: isinstance(fault[1], SourceChangedError) or fail(*fault))
    walk, model = Walk(user, files, chance, is_timed=set_up in (merge, records)), user.tab.model
    moves = {
        walk.choose: 12,
        walk.click: 5,
        walk.type: 1,
        walk.resize: 0.5,
        lambda: qtbot.wait(chance.randrange(15)): 6,
    }
    moves |= {walk.append: 4, walk.overwrite: 0.4, walk.rotate: 0.4}
    for move in chance.choices(list(moves), list(moves.values()), k=400):
        with suppress(SourceChangedError):
            move()
        dismiss()
    append(files[0], "\n" + served("the very end", [3000]))
    user.wait_for(lambda: has_caught_up(model.document, files[0]))
    assert user.tab.fault is None
