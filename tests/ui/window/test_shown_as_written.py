"""What a followed log shows is what was written to it, whatever the writer and the user do meanwhile."""

import random
import sys
from itertools import count

import pytest

from tests.ui.window.user import append
from viewer.query import Pattern
from viewer.ui.background import reader
from viewer.ui.model import jumps
from viewer.ui.model.filter_state import Term

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="a deleted file keeps its name while it is open")


class Writer:
    """Knows which lines a follower should have. They stay when their file loses its name, and go when it is cut."""

    def __init__(self, path, chance):
        self._path, self._chance, self._numbers = path, chance, count()
        self.lines = []
        self.append()

    def append(self):
        shapes = ["::group::step {}", "::endgroup::", "apple {}", "pear {}", "a.c:{}:1: error: apple"]
        chosen = ["pear {}", *self._chance.choices(shapes, k=self._chance.randrange(12))]
        lines = [shape.format(next(self._numbers)) for shape in chosen]
        append(self._path, "".join(f"{line}\n" for line in lines))
        self.lines += lines

    def rename(self):
        self._path.rename(self._path.with_suffix(f".old-{next(self._numbers)}"))
        self.append()

    def delete(self):
        self._path.unlink()
        self.append()

    def truncate(self):
        self._path.write_text("")
        self.lines = []
        self.append()


def texts(content):
    return [content.lines.text(line) for line in content.rows.lines(0, len(content.rows))]


def outside_folds(lines, model):
    steps = model.document.steps
    folded = [steps[step] for step in range(len(steps)) if step in model.folds]
    repeats = model.content.repeats

    def is_hidden(line):
        is_repeat = repeats and repeats.hides(line) and lines[line].split()[0] == lines[line - 1].split()[0]
        return is_repeat or any(step.line < line <= step.end_line for step in folded)

    return [text for line, text in enumerate(lines) if not is_hidden(line)]


@pytest.mark.parametrize("seed", range(4))
def test_what_is_shown_is_what_was_written(start, tmp_path, monkeypatch, seed):
    monkeypatch.setattr(reader, "_POLL_SECONDS", 0.01)
    chance = random.Random(seed)
    writer = Writer(tmp_path / "app.log", chance)
    user = start("-f", tmp_path / "app.log")
    model = user.tab.model
    terms = [(), (), (Term(Pattern("apple")),), (Term(Pattern("pear"), excludes=True),)]
    by_user = [
        lambda: model.change_filter(terms=chance.choice(terms)),
        lambda: model.set_folded(None, chance.random() < 0.5),
        lambda: model.document.steps and jumps.toggle_fold(model, chance.randrange(len(model.document.steps))),
        lambda: model.toggle_mark(chance.randrange(len(model.document.lines))),
        lambda: jumps.follow(model, chance.random() < 0.5),
    ]

    def shows_what_was_written():
        lines, wanted = writer.lines, model.filter_state.terms
        if list(model.document.lines.texts()) != lines:
            return False
        kept = [line for line in lines if all((term.pattern.text in line) != term.excludes for term in wanted)]
        return texts(model.content) == (kept if wanted else outside_folds(lines, model))

    for write in chance.choices([writer.append, writer.rename, writer.delete, writer.truncate], [6, 1, 1, 1], k=40):
        chance.choice(by_user)()
        write()
        user.wait_for(shows_what_was_written)
        user.window.grab()
    assert user.tab.fault is None
