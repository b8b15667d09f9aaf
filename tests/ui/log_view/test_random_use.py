import json
import random

import pytest
from PySide6.QtCore import QPoint

from tests.ui.log_view.driver import CONTROL, PLAIN, SHIFT
from viewer.ui.log_view import TimestampMode
from viewer.ui.log_view.navigator import KEYS
from viewer.ui.theme import default_log_font

PIECES = [
    *[
        "word " * 9,
        "\n",
        "\n",
        "\n\n\n",
        "10:00:01 ",
        "\t漢😀e\u0301",
        "x" * 700,
        "y " * 2500,
        "\r",
        "\x08",
        "\x1b[31m",
    ],
    *["\n::group::Step\n", "\n::endgroup::\n", "\na.c:1:2: error: no\n", "http://example.org ", "\u202e\x00"],
]


def some_text(chance):
    return "".join(chance.choices(PIECES, k=chance.randrange(40)))


def some_records(chance):
    def record():
        values = {name: "".join(chance.choices(PIECES, k=chance.randrange(4))) for name in ("a.b", "msg", "stack", "")}
        fields = {"level": chance.choice(["info", "error"]), "time": "2031-05-06T07:08:09Z", "n": {"m": [1]}, **values}
        return json.dumps(fields, ensure_ascii=chance.random() < 0.5)[: chance.choice([None] * 9 + [30])]

    return "".join(f"{record()}\n" for _ in range(chance.randrange(30)))


def actions(log, chance, write):
    view = log.view

    def point():
        return QPoint(chance.choice([5, 60, chance.randrange(-20, 800)]), chance.randrange(-20, 420))

    def rewrite():
        log.path.write_bytes(write(chance).encode())
        log.read()

    def zoom():
        font = default_log_font()
        font.setPointSize(chance.choice([4, 10, 40]))
        view.set_log_font(font)

    def jump():
        column = chance.randrange(6000)
        view.go_to(chance.randrange(len(log.lines) + 3), chance.choice([None, (column, column + 5)]))

    return [
        rewrite,
        zoom,
        jump,
        log.update,
        view.select_all,
        view.word_at_cursor,
        *[lambda: log.append(write(chance))] * 2,
        *[lambda: log.key(chance.choice(sorted(KEYS)), chance.choice([PLAIN, SHIFT]))] * 4,
        lambda: log.click(point(), chance.choice([PLAIN, SHIFT, CONTROL])),
        lambda: log.drag(point(), point()),
        lambda: log.wheel(chance.randrange(-30, 30), chance.choice([PLAIN, SHIFT])),
        lambda: log.filter(chance.choice(["word", "error", "absent"]), chance.randrange(2)),
        lambda: log.fold(*(number for number in range(len(log.snapshot.steps)) if chance.random() < 0.5)),
        lambda: log.find(chance.choice(["o", "y y", "😀"])),
        lambda: view.set_wrap(chance.random() < 0.5),
        lambda: view.set_readable(chance.random() < 0.8),
        lambda: log.update(columns=chance.choice([("n.m",), ("a.b", "absent")])),
        lambda: view.set_following(chance.random() < 0.5),
        lambda: view.set_timestamp_mode(chance.choice(list(TimestampMode))),
        lambda: view.resize(chance.choice([90, 400, 800]), chance.choice([30, 400])),
        lambda: view.verticalScrollBar().setValue(chance.randrange(view.verticalScrollBar().maximum() + 1)),
        lambda: view.horizontalScrollBar().setValue(chance.randrange(view.horizontalScrollBar().maximum() + 1)),
    ]


@pytest.mark.parametrize("write", [some_text, some_records])
@pytest.mark.parametrize("seed", range(3))
def test_any_use_while_the_log_changes_keeps_the_view_inside_it(show, seed, write):
    chance = random.Random(seed)
    log = show(write(chance))
    choices = actions(log, chance, write)
    for _ in range(200):
        chance.choice(choices)()
        log.area.grab()
        assert max(log.view.current_line, log.view.top_line) < max(1, len(log.lines))
        assert bool(log.texts()) == bool(len(log.screen.content.rows))
        assert log.view.selection is None or log.view.selection.end[0] < len(log.lines)
