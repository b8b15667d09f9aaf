"""Find errors and warnings by their shape."""

from viewer.formats.rules import Rules, Severity, Verdict, load_rules
from viewer.problems.collector import ProblemCollector
from viewer.problems.problem import Problem
from viewer.problems.problems import Problems
from viewer.problems.reader import ProblemFindings, ProblemReader
from viewer.problems.repeats import Repeat, group_repeats

__all__ = [
    "Problem",
    "ProblemCollector",
    "ProblemFindings",
    "ProblemReader",
    "Problems",
    "Repeat",
    "Rules",
    "Severity",
    "Verdict",
    "group_repeats",
    "load_rules",
]
