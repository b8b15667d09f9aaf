"""Find errors and warnings by their shape."""

from viewer.formats.rules import Rules, Severity, Verdict, load_rules
from viewer.problems.collector import ProblemCollector
from viewer.problems.problem import Problem
from viewer.problems.problems import Problems
from viewer.problems.reader import ProblemFindings, ProblemReader

__all__ = [
    "Problem",
    "ProblemCollector",
    "ProblemFindings",
    "ProblemReader",
    "Problems",
    "Rules",
    "Severity",
    "Verdict",
    "load_rules",
]
