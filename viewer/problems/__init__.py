"""Find errors and warnings by their shape, then say whether the build failed and why."""

from viewer.problems.causes import Cause
from viewer.problems.diagnosis import Diagnosis, diagnose
from viewer.problems.finder import ProblemFinder
from viewer.problems.loading import load_rules
from viewer.problems.problem import Problem, Severity
from viewer.problems.problems import Problems
from viewer.problems.repeats import Repeat, group_repeats
from viewer.problems.rule import Rules, Verdict
from viewer.problems.verdict import has_job_ended

__all__ = [
    "Cause",
    "Diagnosis",
    "Problem",
    "ProblemFinder",
    "Problems",
    "Repeat",
    "Rules",
    "Severity",
    "Verdict",
    "diagnose",
    "group_repeats",
    "has_job_ended",
    "load_rules",
]
