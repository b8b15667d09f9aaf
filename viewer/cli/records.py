"""What `--json` writes. Scripts rely on these fields: add to them, and never rename or drop one."""

from viewer.log import Snapshot
from viewer.problems import Problem, Severity

Record = dict[str, object]


def summary_record(path: str, snapshot: Snapshot) -> Record:
    diagnosis, steps = snapshot.diagnose(), snapshot.steps
    return {
        "file": path,
        "format": snapshot.format,
        "lines": len(snapshot.lines),
        "verdict": diagnosis.verdict.value,
        "errors": snapshot.problems.count(Severity.ERROR),
        "warnings": snapshot.problems.count(Severity.WARNING),
        "causes": [
            {**problem_record(path, snapshot, cause.problem), "reason": cause.reason} for cause in diagnosis.causes
        ],
        "failed_step": None if diagnosis.failed_step is None else steps.titles[diagnosis.failed_step],
        "seconds": steps.seconds,
        "tests": snapshot.tests.totals and snapshot.tests.totals._asdict(),
    }


def step_record(path: str, snapshot: Snapshot, number: int) -> Record:
    step = snapshot.steps[number]
    return {
        "title": step.title,
        "depth": step.depth,
        "line": step.line + 1,
        "end_line": step.end_line + 1,
        "status": step.status.value,
        "seconds": step.seconds,
        "errors": snapshot.problems.count(Severity.ERROR, step.line, step.end_line + 1),
        "warnings": snapshot.problems.count(Severity.WARNING, step.line, step.end_line + 1),
        "file": path,
    }


def problem_record(path: str, snapshot: Snapshot, problem: Problem) -> Record:
    step = snapshot.steps.step_at(problem.line)
    return {
        "line": problem.line + 1,
        "first_line": problem.first_line + 1,
        "end_line": problem.end_line + 1,
        "severity": problem.severity.name.lower(),
        "text": problem.text,
        "step": None if step is None else snapshot.steps.titles[step],
        "file": path,
    }
