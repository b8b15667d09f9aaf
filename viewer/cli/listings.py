"""`--steps`, `--problems` and `--summary`, as text or as JSON. Each returns how many things it listed."""

import json
from collections.abc import Callable, Iterable
from itertools import islice

from viewer.cli.console import write, write_lines
from viewer.cli.records import problem_record, step_record, summary_record
from viewer.log import Snapshot
from viewer.options import Options
from viewer.problems import Problem
from viewer.steps import Status
from viewer.text.units import count_of, format_duration

_STATUS_WORDS = {
    Status.PASSED: "ok",
    Status.FAILED: "FAILED",
    Status.RUNNING: "running",
    Status.SKIPPED: "skipped",
    Status.UNKNOWN: "-",
}
_LINES_AT_ONCE = 1000


def list_steps(path: str, options: Options, snapshot: Snapshot) -> int:
    """With a filter, the steps that hold a matching line."""
    steps = snapshot.steps
    numbers: Iterable[int] = range(len(steps))
    if options.has_filter:
        rank = matches_before(options, snapshot)
        numbers = (each for each in numbers if rank(int(steps.end_lines[each]) + 1) > rank(int(steps.lines[each])))
    if options.json:
        return write_all(json.dumps(step_record(path, snapshot, number)) for number in numbers)
    if not steps:
        write_lines("No steps found.")
    return write_all(_step_text(snapshot, number) for number in numbers)


def list_problems(path: str, options: Options, snapshot: Snapshot) -> int:
    """With a filter, the problems that hold a matching line."""
    problems: Iterable[Problem] = snapshot.problems.between(0, len(snapshot.lines))
    if options.has_filter:
        rank = matches_before(options, snapshot)
        problems = (each for each in problems if rank(each.end_line + 1) > rank(each.first_line))
    if options.json:
        return write_all(json.dumps(problem_record(path, snapshot, problem)) for problem in problems)
    if not snapshot.problems.count():
        write_lines("No errors or warnings found.")
    width = len(str(len(snapshot.lines)))
    return write_all(f"{each.line + 1:{width}}  {each.severity.name.lower():7}  {each.text}" for each in problems)


def list_summary(path: str, options: Options, snapshot: Snapshot) -> int:
    if options.json:
        return write_all([json.dumps(summary_record(path, snapshot))])
    write(snapshot.report(path).encode(errors="replace"))
    return 1


def matches_before(options: Options, snapshot: Snapshot) -> Callable[[int], int]:
    from viewer.cli.filtering import Filtering  # a summary starts sooner without the query engine

    return Filtering(options).matches(snapshot).rank


def _step_text(snapshot: Snapshot, number: int) -> str:
    step = snapshot.steps[number]
    width = len(str(len(snapshot.lines)))
    duration = "" if step.seconds is None else format_duration(step.seconds)
    found = snapshot.problems.counts(step.line, step.end_line + 1)
    counts = [count_of(count, severity.name.lower()) for severity, count in found.items()]
    place = f"{step.line + 1:{width}}-{step.end_line + 1:<{width}}"
    title = "  " * step.depth + step.title + (f"  ({', '.join(counts)})" if counts else "")
    return f"{place}  {_STATUS_WORDS[step.status]:7} {duration:>7}  {title}"


def write_all(texts: Iterable[str]) -> int:
    rest, count = iter(texts), 0
    while batch := list(islice(rest, _LINES_AT_ONCE)):
        write_lines(*batch)
        count += len(batch)
    return count
