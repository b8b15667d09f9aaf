"""Every way of jumping to a line, and the way back."""

from bisect import bisect_left, bisect_right

from PySide6.QtCore import QObject, Signal

from viewer.problems import Severity
from viewer.ui.log_view import LogView
from viewer.ui.tab.display import Display

_REMEMBERED_JUMPS = 200


class Jumps(QObject):
    told = Signal(str)
    cause_changed = Signal()

    def __init__(self, view: LogView, display: Display, parent: QObject) -> None:
        super().__init__(parent)
        self.cause_number = 0
        self.has_moved = False  # the user has taken over, so nothing may move the view unasked
        self._view = view
        self._display = display
        self._behind: list[int] = []
        self._ahead: list[int] = []
        view.user_moved.connect(self._take_over)

    def to_line(self, line: int, columns: tuple[int, int] | None = None, *, is_remembered: bool = True) -> None:
        """A line that has not been read yet is gone to once it is."""
        snapshot, here = self._display.snapshot, self._display.current_line
        if snapshot and not snapshot.is_growing:
            line = min(line, max(0, len(snapshot.lines) - 1))
        if is_remembered and here is not None and here != line:
            self._behind = [*self._behind[-_REMEMBERED_JUMPS:], here]
            self._ahead.clear()
        self.has_moved = True
        self._view.set_following(False)
        self._display.reveal(line)
        self._view.go_to(line, columns)

    def peek_at(self, line: int, columns: tuple[int, int], origin: int) -> None:
        """One of a run of tries that count as a single jump from `origin`."""
        if origin != line and self._behind[-1:] != [origin]:
            self._behind.append(origin)
        self.has_moved = True
        self._view.set_following(False)
        self._display.peek(line)
        self._view.go_to(line, columns)

    def back(self) -> None:
        self._travel(self._behind, self._ahead)

    def forward(self) -> None:
        self._travel(self._ahead, self._behind)

    def to_first(self) -> None:
        content = self._display.content
        self.to_line(content.rows.line_at(0) if content and content.is_filtered and content.rows else 0)

    def to_last(self) -> None:
        content, snapshot = self._display.content, self._display.snapshot
        if not content or not snapshot or snapshot.is_growing:
            self.has_moved = True
            self._view.set_following(True)
        elif content.rows:
            self.to_line(content.rows.line_at(len(content.rows) - 1) if content.is_filtered else len(content.lines) - 1)

    def to_offset(self, offset: int) -> None:
        if snapshot := self._display.snapshot:
            self.to_line(snapshot.lines.line_at(offset))

    def to_problem(self, severity: Severity, *, backwards: bool = False) -> None:
        if not (snapshot := self._display.snapshot):
            return
        problems, noun = snapshot.problems, severity.name.lower()
        count, here = problems.count(severity), self._here()
        if not count:
            self.told.emit(f"No {noun}s" + (" so far" if snapshot.is_growing else ""))
            return
        rank = problems.rank(here, severity) - 1 if backwards else problems.rank(here + self.has_moved, severity)
        self.to_line(problems.nth(rank % count, severity).line)
        self._tell_if_wrapped(rank, count, noun)

    def to_mark(self, *, backwards: bool = False) -> None:
        if not (marks := sorted(self._display.marks)):
            self.told.emit("No marks: press m to mark a line")
            return
        rank = bisect_left(marks, self._here()) - 1 if backwards else bisect_right(marks, self._here())
        self.to_line(marks[rank % len(marks)])
        self._tell_if_wrapped(rank, len(marks), "mark")

    def to_next_step(self, *, backwards: bool = False) -> None:
        """Steps inside a fold are passed over."""
        snapshot, folds = self._display.snapshot, self._display.folds
        if not snapshot or not folds:
            return
        lines = snapshot.steps.lines[folds.visible_steps]
        rank = lines.searchsorted(self._here()) - 1 if backwards else lines.searchsorted(self._here(), "right")
        if 0 <= rank < len(lines):
            self.to_line(int(lines[rank]))
        else:
            self.told.emit(f"No {'earlier' if backwards else 'later'} step")

    def to_step(self, step: int) -> None:
        if snapshot := self._display.snapshot:
            self._display.set_folded(step, False)
            self.to_line(int(snapshot.steps.lines[step]))

    def to_cause(self) -> None:
        """From one likely cause, on to the next."""
        reading = self._display.reading
        lines = [cause.problem.line for cause in reading.diagnosis.causes] if reading and reading.diagnosis else []
        if not lines:
            self.told.emit(
                "No cause to go to: " + ("nothing failed" if reading and reading.diagnosis else "still reading")
            )
            return
        self.cause_number = (lines.index(self._here()) + 1) % len(lines) if self._here() in lines else 0
        self.to_line(lines[self.cause_number])
        self.cause_changed.emit()

    def toggle_fold(self, step: int | None = None) -> None:
        """Without a step, that of the current line."""
        snapshot, folds, line = self._display.snapshot, self._display.folds, self._display.current_line
        if not snapshot or not folds or line is None:
            return
        steps = snapshot.steps
        if step is None:
            path = [each for each in steps.path(line) if steps.end_lines[each] > steps.lines[each]]
            if not path:
                return
            step = next((each for each in path if folds.is_folded[each]), path[-1])
        self.has_moved = True
        self._display.set_folded(step, not folds.is_folded[step])
        self._come_out_of_folds()

    def set_all_folded(self, is_folded: bool) -> None:
        self.has_moved = True
        self._display.set_all_folded(is_folded)
        self._come_out_of_folds()

    def _come_out_of_folds(self) -> None:
        content, line = self._display.content, self._display.current_line
        if content and line is not None and not content.is_filtered and not content.rows.shows(line):
            self._view.go_to(content.rows.line_at(content.row_near(line)))

    def _here(self) -> int:
        """A tail lies past all that has been read."""
        line, snapshot = self._display.current_line, self._display.snapshot
        return line if line is not None else len(snapshot.lines) if snapshot else 0

    def _travel(self, source: list[int], destination: list[int]) -> None:
        if source:
            destination.append(self._here())
            self.to_line(source.pop(), is_remembered=False)

    def _tell_if_wrapped(self, rank: int, count: int, noun: str) -> None:
        if not 0 <= rank < count:
            self.told.emit(f"Wrapped to the {'last' if rank < 0 else 'first'} {noun}")

    def _take_over(self) -> None:
        self.has_moved = True
