"""Each test runs in a fresh process: this one has threads, and so may not fork."""

import subprocess
import sys
from textwrap import dedent

import pytest

from viewer.support.folders import resource_folder

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux forks")

IMPORTS = "import itertools, os, sys, threading\nfrom viewer.index.forks import fork_count, map_in_forks\n"


def printed_by(script, *arguments):
    command = [sys.executable, "-c", IMPORTS + dedent(script), *arguments]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout.strip()


def test_results_come_in_order_from_other_processes():
    script = """
        results = list(map_in_forks(lambda job: (job, os.getpid()), iter(range(101)), 3))
        print([job for job, _ in results] == list(range(101)), os.getpid() in {process for _, process in results})
    """
    assert printed_by(script) == "True False"


def test_a_process_that_is_held_up_leaves_the_other_jobs_to_the_rest():
    script = """
        waiting, waking = os.pipe()

        def work(job):
            if job == 0:
                os.read(waiting, 1)
            if job == 99:
                os.write(waking, b"!")
            return os.getpid()

        processes = list(map_in_forks(work, iter(range(100)), 2))
        print(len(processes), processes.count(processes[0]) < 10)
    """
    assert printed_by(script) == "100 True"


def test_no_result_comes_out_of_its_place_after_a_job_that_fails():
    script = """
        results = list(map_in_forks(lambda job: job + 0 // (job - 50), iter(range(100)), 2))
        print(40 < len(results) <= 50, results == list(range(len(results))))
    """
    assert printed_by(script) == "True True"


def test_no_process_is_left_once_the_caller_has_had_enough():
    script = """
        import psutil
        results = map_in_forks(abs, itertools.count(), 2)
        next(results)
        results.close()
        print(psutil.Process().children())
    """
    assert printed_by(script) == "[]"


def test_no_process_outlives_a_parent_that_is_killed():
    script = """
        for _ in map_in_forks(abs, itertools.count(), 2):
            print("under way", flush=True)
            os._exit(0)
    """
    assert printed_by(script) == "under way"  # the output does not end while any copy still has it open


def test_a_process_with_threads_does_not_fork():
    script = """
        threading.Thread(target=threading.Event().wait, daemon=True).start()
        print(fork_count())
    """
    assert printed_by(script) == "0"


@pytest.mark.parametrize("mishap", ["pass", "os.fork = lambda: os.close(-1)", "Examiner.examine_ahead = dies_midway"])
def test_a_log_reads_the_same_with_forks_whatever_befalls_them(write_log, mishap):
    script = f"""
        from viewer.index import scanner
        from viewer.index.examiner import Examiner
        from viewer.log import Log
        from viewer.source import open_source

        def dies_midway(self, bounds, examine=Examiner.examine_ahead):
            return os._exit(1) if bounds[0] > 9 << 20 else examine(self, bounds)

        def read(may_fork):
            found = Log(open_source(sys.argv[1]), may_fork=may_fork).read()
            return len(found.lines), list(found.steps), list(found.problems.between(0, len(found.lines)))

        scanner.fork_count = lambda: 2
        {mishap}
        print(read(True) == read(False))
    """
    build = (resource_folder() / "demo" / "failed-build.log").read_bytes()
    assert printed_by(script, write_log((build + (b"-" * 999 + b"\n") * 170) * 100)) == "True"
