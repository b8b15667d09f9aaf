from PySide6.QtCore import QEvent, QObject

from viewer.ui import precedence
from viewer.ui.background import reader
from viewer.ui.tab import side_panel


class PaintWatch(QObject):
    def __init__(self, widget):
        super().__init__(widget)
        self.is_held_up = []
        widget.installEventFilter(self)

    def eventFilter(self, watched, event):
        if event.type() == QEvent.Type.Paint:
            self.is_held_up.append(not precedence._between_frames.is_set())
        return False


def test_other_threads_are_held_up_while_the_window_paints_and_no_longer(start, write_log):
    user = start(write_log(b"one\ntwo\n"))
    watch = PaintWatch(user.tab.view.viewport())
    user.tab.view.viewport().update()
    user.wait_for(lambda: any(watch.is_held_up))
    assert precedence._between_frames.is_set()


def test_scanning_and_grouping_give_way(start, write_log, monkeypatch):
    calls = []
    monkeypatch.setattr(reader, "give_way", lambda: calls.append("block"))
    monkeypatch.setattr(side_panel, "give_way", lambda: calls.append("problem"))
    user = start(write_log(b"error: one\nerror: two\n"))
    user.wait_for(lambda: "problem" in calls)
    assert set(calls) == {"block", "problem"}
