"""What the reported tests do to the verdict and the causes."""

import pytest

from tests.runners.reading import OUTPUTS
from viewer.log import Log
from viewer.problems import Verdict

PASSING_SUITE = "Passed!  - Failed:     0, Passed:     1, Skipped:     0, Total:     1, Duration: 2 ms\n"


@pytest.fixture
def read(write_log):
    def read(text):
        with Log.open(write_log(text)) as log:
            snapshot = log.read()
            return snapshot.diagnose(), snapshot.tests

    return read


@pytest.mark.parametrize("output", OUTPUTS)
def test_a_runner_whose_tests_failed_has_failed(read, output):
    diagnosis, _ = read(OUTPUTS[output])
    assert diagnosis.verdict is Verdict.FAILED


@pytest.mark.parametrize("between", [0, 200])
@pytest.mark.parametrize("output", OUTPUTS)
def test_a_later_suite_that_passes_does_not_pass_the_log(read, output, between):
    diagnosis, _ = read(OUTPUTS[output] + "working\n" * between + PASSING_SUITE)
    assert diagnosis.verdict is not Verdict.PASSED


def test_a_failure_that_only_the_totals_tell_counts(read):
    failing = "Failed!  - Failed:     1, Passed:     0, Skipped:     0, Total:     1, Duration: 2 ms\n"
    assert [read(first + PASSING_SUITE)[0].verdict for first in (failing, PASSING_SUITE)] == ["unknown", "passed"]


@pytest.mark.parametrize("output", ["jest", "vitest", "playwright", "nextest", "maven", "ctest"])
def test_a_test_that_passed_on_retry_is_not_among_the_first_causes(read, output):
    diagnosis, tests = read(OUTPUTS[output])
    [flaky] = tests.flaky
    stop = min((test.line for test in tests.failed if test.line > flaky.line), default=flaky.line + 1)
    lines = [cause.problem.line for cause in diagnosis.causes[:2]]
    assert len(lines) == 2
    assert not [line for line in lines if flaky.line <= line < stop]


def test_a_crashed_test_host_is_the_cause(read):
    reason = "The active test run was aborted. Reason: Test host process crashed"
    diagnosis, _ = read(f"{reason}\n  Shop.dll : error TESTRUNABORT: Test Run Aborted.\nBuild failed in 2.1s\n")
    assert diagnosis.causes[0].problem.text == reason
