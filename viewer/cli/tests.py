"""`--tests`, as text or as JSON."""

import json

from viewer.cli.console import complain, write_lines
from viewer.cli.listings import matches_before, write_all
from viewer.cli.records import Record
from viewer.diagnosis.tests import FailedTest
from viewer.document import Document
from viewer.log import Snapshot
from viewer.options import Options


def list_tests(path: str, options: Options, snapshot: Snapshot) -> int:
    """With a filter, the failed tests whose line passes it. Returns how many were listed."""
    reported = snapshot.tests
    failed = reported.failed
    if options.has_filter:
        rank = matches_before(options, snapshot)
        failed = tuple(test for test in failed if rank(test.line + 1) > rank(test.line))
    for limit in reported.limits_met:
        complain(f"{path}: {limit}")
    if options.json:
        return write_all(json.dumps(_record(path, snapshot, test)) for test in failed)
    width = len(str(len(snapshot.lines)))
    write_all(_text(snapshot, test, width) for test in failed)
    if not options.has_filter:
        write_lines(reported.headline or "No tests found.")
    return len(failed)


def _record(path: str, document: Document, test: FailedTest) -> Record:
    job, line = document.origin(test.line)
    record: Record = {"name": test.name, "line": line + 1, "message": test.message, "runner": test.runner, "file": path}
    return record if job is None else record | {"job": job}


def _text(document: Document, test: FailedTest, width: int) -> str:
    job, line = document.origin(test.line)
    return "  ".join(filter(None, (job, f"{line + 1:{width}}", ": ".join(filter(None, (test.title, test.message))))))
