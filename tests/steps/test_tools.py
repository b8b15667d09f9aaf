from tests.steps.trees import outline, stamped, tree_of


def test_buildkit_steps_interleave_and_keep_their_last_time():
    log = """
        #1 [a 1/2] RUN make
        #1 ...
        #2 [b 1/1] COPY . .
        #2 CACHED
        #1 [a 1/2] RUN make
        #1 DONE 1.0s
        #1 [a 1/2] RUN make
        #1 DONE 3.5s
        #3 [a 2/2] RUN false
        #3 ERROR: process did not complete
        #0 building with "default" instance
        #1 [a 1/2] RUN make
        #1 CANCELED
    """
    assert outline(tree_of(log)) == [
        "[a 1/2] RUN make 1-8 passed 3.5s",
        "[b 1/1] COPY . . 3-4 passed",
        "[a 2/2] RUN false 9-10 failed",
        "[a 1/2] RUN make 12-13 skipped",
    ]


def test_finish_is_no_proof_of_success():
    log = """
        Running (timeout=60): unbuffer mock --rebuild a.src.rpm
        Start: run
        Start: clean chroot
        Finish: clean chroot
        Start: build phase for a.src.rpm
        Start: rpmbuild a.src.rpm
        Executing(%prep): /bin/sh -e x
        Executing(%build): /bin/sh -e y
        error: Bad exit status from y (%build)
        Finish: rpmbuild a.src.rpm
        Finish: build phase for a.src.rpm
        ERROR: Exception(a.src.rpm) Config(c) 0 minutes 2 seconds
    """
    assert outline(tree_of(log)) == [
        "mock 1-12 failed",
        "  clean chroot 3-4 passed",
        "  build phase for a.src.rpm 5-11 failed",
        "    rpmbuild a.src.rpm 6-10 failed",
        "      %prep 7-7 passed",
        "      %build 8-9 failed",
    ]
    assert outline(tree_of("Start: buildsrpm\nFinish: buildsrpm\n")) == ["buildsrpm 1-2 unknown"]


def test_rpmbuild_under_a_build_service_prefix():
    log = "[    1s] Executing(%prep): /bin/sh\n[    4s] Executing(%build): /bin/sh\n[    9s] + make\n"
    assert outline(tree_of(log)) == ["%prep 1-1 passed 3s", "%build 2-3 unknown 5s"]


def test_pip():
    log = """
        2030-01-01T00:00:00,000   Building wheel for a (setup.py): started
        2030-01-01T00:00:01,000   Running command python setup.py bdist_wheel
        2030-01-01T00:00:03,300   Building wheel for a (setup.py): finished with status 'error'
    """
    assert outline(tree_of(log)) == ["Building wheel for a 1-3 failed 3.3s"]


def test_maven_results_come_from_the_summary():
    log = """
        [INFO] ---------< g:core >---------
        [INFO] Building Core Library 1.0    [1/2]
        [INFO] --- maven-compiler-plugin:3.1:compile (default) @ core ---
        [INFO] Building jar: core.jar
        [INFO] ---------< g:web >---------
        [INFO] Building web 1.0    [2/2]
        [INFO] --- surefire:3.1:test (default) @ web ---
        [INFO] Reactor Summary:
        [INFO] Core Library ........ SUCCESS [01:30 min]
        [INFO] web ................. FAILURE [  2.500 s]
        [INFO] BUILD FAILURE
        [ERROR] Failed to execute goal g:maven-surefire-plugin:3.1:test (default) on project web
    """
    assert outline(tree_of(log)) == [
        "Core Library 2-5 passed 90s",
        "  compiler:compile 3-5 passed",
        "web 6-8 failed 2.5s",
        "  surefire:test 7-8 failed",
    ]


def test_gradle_merges_a_repeated_header():
    log = (
        "> Task :a UP-TO-DATE\n> Task :b\n> Task :c\n> Task :b FAILED\nFAILURE: Build failed with an exception.\nwhy\n"
    )
    assert outline(tree_of(log)) == [":a 1-1 skipped", ":b 2-5 failed", ":c 3-3 passed"]


def test_pytest():
    log = """
        ==== test session starts ====
        ==== FAILURES ====
        ____ test_sum ____
        _ _ _ _ _ _ _ _
        ==== short test summary info ====
        ==== 1 failed, 2 passed in 1.50s ====
        after
    """
    assert outline(tree_of(log)) == [
        "pytest session 1-6 failed 1.5s",
        "  FAILURES 2-4 failed",
        "    test_sum 3-4 failed",
        "  short test summary info 5-6 unknown",
    ]


def test_a_step_may_survive_a_failed_tool():
    tree = tree_of(stamped("##[group]Run a/b@v1\n##[endgroup]\n#1 [a 1/1] RUN x\n#1 ERROR: no\nPost job cleanup."))
    assert outline(tree)[:2] == ["Run a/b@v1 1-4 passed 4s", "  [a 1/1] RUN x 3-4 failed 1s"]
    assert tree.failed() == []


def test_a_step_with_children_has_passed_once_its_sibling_opens():
    log = "Start: chroot init\nStart: making cache\nFinish: making cache\nFinish: chroot init\nStart: buildsrpm\n"
    assert [step.status for step in tree_of(log)] == ["passed", "passed", "unknown"]


def test_maven_blames_the_right_module_when_it_goes_on_after_a_failure():
    module = "[INFO] -----\n[INFO] Building {0} NEXT-SNAPSHOT\n[INFO] --- compiler:3.1:compile (default) @ {0} ---\n"
    ending = """[INFO] Reactor Summary:
[INFO] core NEXT-SNAPSHOT FAILURE [  2.500 s]
[INFO] BUILD FAILURE
[ERROR] Failed to execute goal g:compiler:3.1:compile (default) on project core: no
"""
    tree = tree_of(module.format("core") + module.format("web") + ending)
    assert (tree.titles[0], [step.status for step in tree]) == ("core", ["failed", "failed", "unknown", "unknown"])


def test_a_pip_step_is_not_headed_as_started_for_ever():
    texts = ["Building wheel for a (setup.py): started", "worker 3: started"]
    tree = tree_of("\n".join(texts))
    assert [[text[start:end] for start, end in tree.syntax_spans(text)] for text in texts] == [[": started"], []]


def test_without_a_clock_a_build_lasts_as_long_as_the_timed_steps_that_fill_it():
    def build(name, minutes):
        return (
            f"INFO: Start({name})  Config(c)\n"
            + "working\n" * 20
            + f"INFO: Done({name}) Config(c) {minutes} minutes 0 seconds\n"
        )

    log = "Running (timeout=60): unbuffer mock --spec a.spec\n" + build("a.spec", 1) + build("a.src.rpm", 9)
    tree = tree_of(log)
    assert (tree.seconds, [step.seconds for step in tree]) == (600, [600, 60, 540])
    assert tree_of(log + "other work\n" * 20).seconds is None
    assert tree_of(log, is_growing=True).seconds is None


def test_pips_candidate_links_are_one_step():
    links = "  Found link https://example.org/a-1.whl, version: 1\n" * 3
    log = f"1 location(s) to search for versions of a:\n{links}Checked 3 links for project 'a'\nCollecting a\n"
    assert outline(tree_of(log)) == ["Find versions of a 1-5 passed"]
