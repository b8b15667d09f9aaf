"""The tests that a log's runners report: which failed and why, which were flaky, and the totals."""

from viewer.diagnosis.tests.finding import MOST_CANDIDATES, find_tests
from viewer.diagnosis.tests.reported import FailedTest, ReportedTests, Totals, join_tests
from viewer.diagnosis.tests.rerun import rerun_arguments

__all__ = ["MOST_CANDIDATES", "FailedTest", "ReportedTests", "Totals", "find_tests", "join_tests", "rerun_arguments"]
