"""The targets for records, time, kinds and comparison, on the command line."""

import importlib.util
import json
import sys
from collections.abc import Iterator

from tests.benchmarks.logs import Logs
from tests.benchmarks.results import Result, UnavailableError, ratio
from tests.benchmarks.timing import Job, best_seconds, peak_megabytes, program, steplog
from viewer.log_set import open_log
from viewer.query.time_search import find_time

MERGED_BYTES = 64 << 20
_WHERE = "status>=500 and duration_ms>200"
_LNAV_FORMAT = {
    "$schema": "https://lnav.org/schemas/format-v1.schema.json",
    "service": {
        "json": True,
        "timestamp-field": "time",
        "level-field": "level",
        "body-field": "msg",
        "value": {"status": {"kind": "integer"}, "duration_ms": {"kind": "float"}},
    },
}
_DRAIN = """
import sys, drain3
miner = drain3.TemplateMiner(config=drain3.template_miner_config.TemplateMinerConfig())
for line in open(sys.argv[1], errors="replace"):
    miner.add_log_message(line.rstrip())
"""


def records(logs: Logs, rounds: int) -> Iterator[Result]:
    """Ask about fields and times. Peers run once."""
    path, server = logs.json_lines(), logs.plain("server")
    where, count_by = steplog("--count", "--where", _WHERE, path), steplog("--count-by", "service", path)
    jq_where = program(
        "jq", "-Rn", "reduce (inputs|fromjson?|select(.status>=500 and .duration_ms>200)) as $_ (0; .+1)", path
    )
    jq_count_by = program("jq", "-Rn", "reduce (inputs|fromjson?|.service) as $name ({}; .[$name]+=1)", path)
    if int(where()) != int(jq_where()):
        raise RuntimeError("jq counts other records")
    filtering, counting = best_seconds(rounds, where, count_by)
    yield ratio("--count --where, json", filtering, *best_seconds(1, jq_where), "jq", 1 / 8)
    yield ratio("--count-by, json", counting, *best_seconds(1, jq_count_by), "jq", 1 / 8)
    yield Result("  memory", peak_megabytes("--count-by", "request.id", path), "MB", 250)
    since, wc = best_seconds(rounds, steplog("--count", "--since", "5m", server), program("wc", "-l", server))
    yield ratio("--count --since, server", since, wc, "wc -l", 12)
    (formats := logs.folder / "lnav" / "formats" / "service").mkdir(parents=True, exist_ok=True)
    (formats / "service.json").write_text(json.dumps(_LNAV_FORMAT))
    lnav = program("lnav", "-I", formats.parents[1], "-n", "-c", f";select count(*) from service where {_WHERE}", path)
    if int(lnav().split()[-1]) != int(where()):
        raise RuntimeError("lnav counts other records")
    yield ratio("--count --where, json", filtering, *best_seconds(1, lnav), "lnav", 1 / 4)
    table = f"read_ndjson('{path}', ignore_errors=true)"
    duckdb = _python("duckdb", f'import duckdb; duckdb.sql("select count(*) from {table} where {_WHERE}").fetchall()')
    yield ratio("--count --where, json", filtering, *best_seconds(rounds, duckdb), "DuckDB")


def merging(logs: Logs, rounds: int) -> Iterator[Result]:
    """Print four logs that interleave line by line. lnav only loads them."""
    paths, tenfold = logs.interleaved(4, MERGED_BYTES), logs.interleaved(4, 10 * MERGED_BYTES)
    merge, peers = (
        ("--merge", "--print"),
        (program("lnav", "-n", "-q", *paths), program("sort", "-m", *paths, keep_output=False)),
    )
    ours, lnav, sort = best_seconds(rounds, steplog(*merge, *paths, keep_output=False), *peers)
    yield ratio("--merge --print, four logs", ours, lnav, "lnav", 2)
    yield ratio("  the limit", ours, sort, "sort -m")
    yield ratio(
        "  ten times the size", *best_seconds(1, steplog(*merge, *tenfold, keep_output=False)), ours, "once", 12
    )
    yield Result("  more memory for that", peak_megabytes(*merge, *tenfold) - peak_megabytes(*merge, *paths), "MB", 40)
    fifty = steplog(*merge, *logs.interleaved(50, 4 * MERGED_BYTES // 50), keep_output=False)
    yield ratio("  as much in fifty logs", *best_seconds(1, fifty), ours, "four")


def times(logs: Logs, rounds: int) -> Iterator[Result]:
    """Draw a histogram, and go to a time in a log that is open."""
    path = logs.plain("server")
    drawing, wc = best_seconds(rounds, steplog("--histogram", path), program("wc", "-l", path))
    yield ratio("--histogram, server", drawing, wc, "wc -l", 20)
    with open_log(path, use_pool=True) as log:
        document = log.read()
        yield ratio("go to a time, server", *best_seconds(1, lambda: find_time(document, "+47m")), wc, "wc -l")


def kinds(logs: Logs, rounds: int) -> Iterator[Result]:
    """List the kinds of line. Drain3 gets a small log, once."""
    path, [small] = logs.plain("server"), logs.interleaved(1, MERGED_BYTES // 2)
    listing, wc = best_seconds(rounds, steplog("--kinds", path), program("wc", "-l", path))
    yield ratio("--kinds, server", listing, wc, "wc -l", 60)
    yield Result(
        "  more memory than for 32 MiB", peak_megabytes("--kinds", path) - peak_megabytes("--kinds", small), "MB"
    )
    yield ratio(
        "--kinds, 32 MiB", *best_seconds(1, steplog("--kinds", small), _python("drain3", _DRAIN, small)), "Drain3"
    )


def comparing(logs: Logs, rounds: int) -> Iterator[Result]:
    """Compare two builds of 50 MB."""
    now, before = logs.builds_to_compare()
    seconds = best_seconds(rounds, steplog("--summary", "--against", before, now), steplog("--summary", now, before))
    yield ratio("--summary --against", *seconds, "both summaries", 3)


def _python(package: str, code: str, *arguments: object) -> Job:
    if importlib.util.find_spec(package) is None:
        raise UnavailableError(f"the Python package {package} is not installed")
    return program(sys.executable, "-c", code, *arguments)


PARTS = (records, merging, times, kinds, comparing)
