"""The tests that a log's runners report: which failed and why, which were flaky, and the totals."""

from viewer.diagnosis.tests.collector import RunnerCollector
from viewer.diagnosis.tests.finding import find_tests
from viewer.diagnosis.tests.reported import FailedTest, ReportedTests, Totals, join_tests
from viewer.diagnosis.tests.rerun import rerun_arguments

__all__ = ["FailedTest", "ReportedTests", "RunnerCollector", "Totals", "find_tests", "join_tests", "rerun_arguments"]
