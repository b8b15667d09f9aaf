"""Choose which job of a run a log is compared with."""

from collections.abc import Sequence
from pathlib import PurePath

from viewer.diagnosis import Verdict
from viewer.document import Document, Job
from viewer.text.patterns import compiled

_HEAD_LINES = 100  # in which a log states its job's name
_LEAST_LIKENESS = 0.5


def job_named_by(document: Document, path: str, jobs: Sequence[Job]) -> Job | None:
    """The job whose name ends the name of a log's file, or one of the log's first lines."""
    texts = [PurePath(path).name.partition(".")[0], PurePath(path).stem]
    texts += [text for text in document.lines.texts(0, _HEAD_LINES) if "job" in text.lower()]
    named = [job for job in jobs if any(_ends_with_name(text.rstrip(), job.name) for text in texts)]
    return max(named, key=lambda job: len(job.name), default=None)


def _ends_with_name(text: str, name: str) -> bool:
    return text.endswith(name) and not text.removesuffix(name)[-1:].isalnum()


def counterpart(job: Job, jobs: Sequence[Job]) -> Job | None:
    """The job of the same name. Failing that one much like it, as when a matrix has moved on to another version."""
    if same := next((other for other in jobs if other.name == job.name), None):
        return same
    likest = max(jobs, key=lambda other: _likeness(job, other), default=None)
    return likest if likest and _likeness(job, likest) >= _LEAST_LIKENESS else None


def passing_sibling(job: Job, jobs: Sequence[Job]) -> Job | None:
    """Of the jobs of its own run that passed, that most like a job that failed."""
    if job.document.diagnose().verdict is not Verdict.FAILED:
        return None
    passed = [other for other in jobs if other.document.diagnose().verdict is Verdict.PASSED]
    return max(passed, key=lambda other: _likeness(job, other), default=None)


def _likeness(job: Job, other: Job) -> float:
    """From 0 to 1: by the words of their names, and as much by those of their steps' titles."""
    names = (_words([each.name]) for each in (job, other))
    titles = (_words(each.document.steps.titles) for each in (job, other))
    return (_overlap(*names) + _overlap(*titles)) / 2


def _words(texts: Sequence[str]) -> set[str]:
    return set(compiled(r"\w+(?:\.\d+)*").findall("\n".join(texts[:1000]).casefold()))


def _overlap(words: set[str], others: set[str]) -> float:
    return len(words & others) / max(len(words | others), 1)
