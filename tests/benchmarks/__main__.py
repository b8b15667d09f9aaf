"""Measure steplog against each of its speed and memory targets: `python -m tests.benchmarks --help`."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

from tests.benchmarks import engine, questions, window
from tests.benchmarks.logs import Logs
from tests.benchmarks.results import UnavailableError
from tests.benchmarks.timing import steplog
from viewer.support.tuning import tune_process

_PARTS = {part.__name__: part for part in (*engine.PARTS, *questions.PARTS, *window.PARTS)}


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="python -m tests.benchmarks", description="Exits with 1 if a target is missed."
    )
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(_PARTS)}; all if none is named")
    parser.add_argument(
        "--logs", type=Path, help="a folder in which logs are kept between runs; see docs/performance.md"
    )
    parser.add_argument("--mib", type=int, default=1024, help="the size of new logs; the targets are set for 1024")
    parser.add_argument("--rounds", type=int, default=5, help="how often each timing is taken; the best counts")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(_PARTS):
        parser.error(f"no such part: {', '.join(sorted(unknown))}")

    tune_process()  # as the program does: the window's search is timed in this process
    is_missed = False
    with tempfile.TemporaryDirectory(prefix="steplog-benchmark-") as scratch:
        os.environ.setdefault("XAUTHORITY", str(Path.home() / ".Xauthority"))  # found by way of HOME otherwise
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed program does not compile itself at each start
        os.environ["PYTHONPYCACHEPREFIX"] = str(Path(scratch, "bytecode"))
        _keep_settings_in(scratch)
        logs = Logs(options.logs or Path(scratch, "logs"), options.mib)
        steplog("--summary", logs.flattened()[0])()  # fills the caches of a first run
        if not options.parts or any(_PARTS[name] in window.PARTS for name in options.parts):
            window.warm_up(logs)
        for name in options.parts or _PARTS:
            print(f"{name}: {_PARTS[name].__doc__}", flush=True)
            try:
                for result in _PARTS[name](logs, options.rounds):
                    print(result, flush=True)
                    is_missed |= result.is_missed
            except UnavailableError as reason:
                print(f"  not measured: {reason}", flush=True)
    return int(is_missed)


def _keep_settings_in(folder: str) -> None:
    """Neither we nor lnav may touch the user's. `STEPLOG_HOME` is a last resort, since it shortens our start."""
    for name in ("STEPLOG_HOME", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"):
        os.environ.pop(name, None)
    os.environ["STEPLOG_HOME" if sys.platform == "win32" else "HOME"] = folder


if __name__ == "__main__":
    sys.exit(main())
