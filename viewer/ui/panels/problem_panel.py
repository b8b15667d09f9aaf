"""The errors, then the warnings. Repeats are grouped as far as that has been worked out, and the rest follow singly."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QFrame, QWidget

from viewer.document import Document
from viewer.problems import Problem, Repeat, Severity
from viewer.text.units import count_of
from viewer.ui.icons import SEVERITY_SHAPES
from viewer.ui.log_view.annotations import is_survived
from viewer.ui.panels.item_list import ItemList, ItemRow
from viewer.ui.panels.widgets import ElidedLabel, in_column, in_row, plain_label
from viewer.ui.theme import Theme

Groups = Mapping[Severity, list[Repeat]]
_WIDEST_LINED_UP = 99_999  # room for longer line numbers would be taken from every text
# The icon beside the text already tells the level.
_LEAD = re.compile(
    r"^##\[\w+\]|^\[?(?:ERROR|FATAL|SEVERE|WARN(?:ING)?)\]? +(?:\[[^\]]*\] +)?(?:\w+(?:\.[\w$]+)+ +[-:] )?(?=\S)"
)
_FOLDERS = re.compile(r"(?<![^\s'\"‘`(\[])(?:[A-Za-z]:)?[\\/]?(?:[\w.@+~-]+[\\/]){2,}(?=[\w.+-]+[:(])")


class _Run(NamedTuple):
    """Rows in a row: one group, or the problems of a severity that are in none."""

    length: int
    severity: Severity
    group: Repeat | None = None
    first_rank: int = 0


class ProblemPanel(QWidget):
    line_chosen = Signal(object)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._document: Document | None = None
        self._groups: Groups = {}
        self._expanded: set[int] = set()  # groups, by the line of their first problem
        self._grouped_runs: dict[Severity, list[_Run]] = {}
        self._partly_grouped: set[Severity] = set()  # so a group may have more repeats than it knows of
        self._runs: list[_Run] = []
        self._first_rows = [0]
        self._counts = ElidedLabel("dimmed")
        self.items = ItemList("Problems", self._row_at, theme)
        header = QFrame()
        header.setObjectName("header")
        header.setLayout(in_row(plain_label("Problems", "heading"), self._counts, None, margins=(8, 6), spacing=8))
        self.setLayout(in_column(header, self.items))
        self.items.chosen.connect(lambda row: self.line_chosen.emit(self._problem_on(row).line))
        self.items.toggled.connect(self._toggle)

    def show_problems(self, document: Document, groups: Groups) -> None:
        self._document = document
        if groups is not self._groups:
            self._groups = groups
            self._lay_out_groups()
        counts = {severity: document.problems.count(severity) for severity in reversed(Severity)}
        self._counts.show_text(", ".join(count_of(count, each.name.lower()) for each, count in counts.items() if count))
        self._runs, self._partly_grouped = [], set()
        for severity, count in counts.items():
            grouped = sum(group.count for group in self._groups.get(severity, ()))
            if grouped < count:
                self._partly_grouped.add(severity)
            self._runs += [
                *self._grouped_runs.get(severity, ()),
                _Run(max(0, count - grouped), severity, None, grouped),
            ]
        self._first_rows = [0, *accumulate(run.length for run in self._runs)]
        self.items.refresh(self._first_rows[-1])

    def track(self, line: int | None) -> None:
        """Point at the problem that holds a line, or at its closed group."""
        problem = self._document.problems.at(line) if self._document and line is not None else None
        selected = [index.row() for index in self.items.selectedIndexes()]
        if problem is None or not selected or self._problem_on(selected[0]).line != problem.line:
            self.items.point_at(self._row_of(problem) if problem else None)

    def _row_of(self, problem: Problem) -> int | None:
        assert self._document
        for run, first_row in zip(self._runs, self._first_rows, strict=False):
            if run.severity is not problem.severity:
                continue
            if run.group is None:
                place = self._document.problems.rank(problem.line, run.severity) - run.first_rank
                return first_row + place if 0 <= place < run.length else None
            place = bisect_left(run.group.lines, problem.line)
            if run.group.lines[place : place + 1] == (problem.line,):
                return first_row + (1 + place if run.length > 1 else 0)
        return None

    def _lay_out_groups(self) -> None:
        self._grouped_runs = {
            severity: [
                _Run(1 + group.count * (group.problem.line in self._expanded), severity, group) for group in groups
            ]
            for severity, groups in self._groups.items()
        }

    def _toggle(self, row: int) -> None:
        if self._document and (group := self._locate(row)[0].group):
            self._expanded ^= {group.problem.line}
            self._lay_out_groups()
            self.show_problems(self._document, self._groups)

    def _locate(self, row: int) -> tuple[_Run, int]:
        number = bisect_right(self._first_rows, row) - 1
        return self._runs[number], row - self._first_rows[number]

    def _problem_on(self, row: int) -> Problem:
        assert self._document
        run, place = self._locate(row)
        if run.group is None:
            return self._document.problems.nth(run.first_rank + place, run.severity)
        return (self._document.problems.at(run.group.lines[place - 1]) if place else None) or run.group.problem

    def _row_at(self, row: int) -> ItemRow:
        assert self._document
        (run, place), problem, steps = self._locate(row), self._problem_on(row), self._document.steps
        repeats = run.group.count if run.group and not place and run.group.count > 1 else 0
        lines = (problem.line, run.group.lines[-1]) if run.group and repeats else (problem.line,)
        times = f"{repeats:,}" + "+" * (run.severity in self._partly_grouped)
        facts = [f"{problem.severity.name.lower()} at line {problem.line + 1:,}"]
        facts += [f"in {steps.titles[step]}" for step in steps.path(problem.line)[-1:]]
        facts += [f"{times} times"] if repeats else []
        return ItemRow(
            text=gist_first(problem.text),
            details=", ".join(facts),
            icon=SEVERITY_SHAPES[problem.severity],
            depth=int(run.group is not None and place > 0),
            is_expanded=run.length > 1 if repeats else None,
            is_played_down=problem.severity is Severity.ERROR and all(is_survived(steps, line) for line in lines),
            badge=("", f"×{times}") if repeats else None,
            figure=str(problem.line + 1),
            widest_figure=str(min(len(self._document.lines), _WIDEST_LINED_UP)),
        )


def gist_first(text: str) -> str:
    """A problem's text without its tag, logger and folders, which would push the message out of sight."""
    return _FOLDERS.sub("…/", _LEAD.sub("", text[:500]))
