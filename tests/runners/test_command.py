"""Tests as the scan, the API and `--tests` give them."""

import json

import pytest

from tests.runners.reading import OUTPUTS, reported_in
from viewer.__main__ import main
from viewer.log import Log

LOG = "=== FAILURES ===\n___ test_a ___\nE   assert 3 == 4\n=== short test summary info ===\nFAILED a.py::test_a\n"
LOG += "FAILED a.py::test_b\n=== 2 failed, 5 passed in 1.00s ===\n"


@pytest.mark.parametrize("name", OUTPUTS)
def test_a_log_that_grew_has_the_tests_of_the_whole(write_log, name):
    raw = OUTPUTS[name].encode()
    path = write_log(b"")
    with Log.open(path) as log, path.open("ab", buffering=0) as file:
        for start in range(0, len(raw), 400):
            file.write(raw[start : start + 400])
            snapshot = log.read()
        assert snapshot.tests == reported_in(OUTPUTS[name])


def test_the_listing(write_log, capfd):
    assert main(["--tests", str(write_log(LOG))]) == 0
    assert capfd.readouterr().out == "2  a.py::test_a: assert 3 == 4\n6  a.py::test_b\n2 failed, 5 passed\n"


def test_the_listing_as_json_with_a_filter(write_log, capfd):
    path = str(write_log(LOG))
    assert main(["--tests", "--json", "-e", "test_a", path]) == 0
    expected = {"name": "a.py::test_a", "line": 2, "message": "assert 3 == 4", "runner": "pytest", "file": path}
    assert json.loads(capfd.readouterr().out) == expected


@pytest.mark.parametrize(("text", "totals"), [(LOG, {"failed": 2, "passed": 5, "skipped": 0}), ("hello\n", None)])
def test_the_summary_has_the_totals(write_log, capfd, text, totals):
    main(["--summary", "--json", str(write_log(text))])
    assert json.loads(capfd.readouterr().out)["tests"] == totals
