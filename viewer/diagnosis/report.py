"""A log's diagnosis as Markdown, to paste into a bug report. Log text only ever appears as code."""

import re
from collections.abc import Iterator

from viewer.diagnosis.diagnosis import Diagnosis
from viewer.formats.rules import Severity, Verdict
from viewer.index import Lines
from viewer.problems.problem import Problem
from viewer.problems.problems import Problems
from viewer.steps import StepTree
from viewer.text.controls import defuse
from viewer.text.prefixes import body
from viewer.text.units import count_of, format_duration

_HEADLINES = {Verdict.PASSED: "Passed", Verdict.FAILED: "Failed", Verdict.UNKNOWN: "No verdict"}
_SLOWEST_STEPS = 3
_CONTEXT_LINES = 3
_MOST_LINES_EACH_WAY = 15
_LONGEST_LINE = 300
_BACKTICKS = re.compile("`+")


def markdown_report(name: str, lines: Lines, steps: StepTree, problems: Problems, diagnosis: Diagnosis) -> str:
    return "\n\n".join(_paragraphs(name, lines, steps, problems, diagnosis)) + "\n"


def _paragraphs(name: str, lines: Lines, steps: StepTree, problems: Problems, diagnosis: Diagnosis) -> Iterator[str]:
    yield f"**{_HEADLINES[diagnosis.verdict]}**{_where(steps, diagnosis)}: {_code(name)}"
    yield ", ".join(
        [
            count_of(len(lines), "line"),
            count_of(problems.count(Severity.ERROR), "error"),
            count_of(problems.count(Severity.WARNING), "warning"),
        ]
    )
    if diagnosis.causes:
        best, *others = diagnosis.causes
        yield f"Likely cause, at line {best.problem.line + 1} ({best.reason}):"
        yield _excerpt(lines, best.problem)
        if others:
            yield "Also possible:"
            yield "\n".join(f"- line {other.problem.line + 1}: {_code(other.problem.text)}" for other in others)
    if slowest := [steps[number] for number in steps.slowest(_SLOWEST_STEPS)]:
        yield "Slowest steps:"
        yield "\n".join(f"- {format_duration(step.seconds or 0)}: {_code(step.title)}" for step in slowest)


def _where(steps: StepTree, diagnosis: Diagnosis) -> str:
    if diagnosis.failed_step is None:
        return f" in {format_duration(steps.seconds)}" if steps.seconds and diagnosis.verdict is Verdict.PASSED else ""
    step = steps[diagnosis.failed_step]
    return f" in {_code(step.title)}" + ("" if step.seconds is None else f" after {format_duration(step.seconds)}")


def _excerpt(lines: Lines, problem: Problem) -> str:
    start = max(0, problem.first_line - _CONTEXT_LINES, problem.line - _MOST_LINES_EACH_WAY)
    stop = min(len(lines), problem.end_line + _CONTEXT_LINES + 1, problem.line + _MOST_LINES_EACH_WAY + 1)
    shown = "\n".join(
        f"{'>' if line == problem.line else ' '} {line + 1:{len(str(stop))}} | {_shortened(body(text))}".rstrip()
        for line, text in enumerate(lines.texts(start, stop), start)
    )
    fence = _longer_run(shown, 3)
    return f"{fence}text\n{shown}\n{fence}"


def _code(text: str) -> str:
    text = _shortened(text).strip() or " "
    ticks = _longer_run(text, 1)
    return f"{ticks} {text} {ticks}" if "`" in text else f"{ticks}{text}{ticks}"


def _longer_run(text: str, least: int) -> str:
    """More backticks than `text` has in a row, so that it cannot end its own fence."""
    return "`" * max([least, *(len(run) + 1 for run in _BACKTICKS.findall(text))])


def _shortened(text: str) -> str:
    return defuse(text if len(text) <= _LONGEST_LINE else text[:_LONGEST_LINE] + "…")
