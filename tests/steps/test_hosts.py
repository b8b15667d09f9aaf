from tests.steps.trees import outline, stamped, tree_of

GITHUB = """
    Current runner version: '9'
    ##[group]Run # Build it all
    # Build it all
    make all
    shell: /bin/bash
    ##[endgroup]
    ##[group]Run tests
    ##[error]an annotation
    ##[endgroup]
    ##[group]Run owner/tool@v1
    ##[endgroup]
    ##[error]Process completed with exit code 2.
    Post job cleanup.
    Cleaning up orphan processes
"""


def test_a_github_step_owns_the_output_after_its_header():
    tree = tree_of(stamped(GITHUB))
    assert (tree.format, tree.seconds) == ("github", 13)
    assert outline(tree) == [
        "Set up job 1-1 passed 1s",
        "Run make all 2-9 passed 8s",
        "  Run tests 7-9 passed 2s",
        "Run owner/tool@v1 10-12 failed 3s",
        "Post job cleanup 13-13 passed 1s",
        "Complete job 14-14 passed 0s",
    ]


def test_the_last_step_is_unknown_in_a_cut_log_and_running_in_a_growing_one():
    log = stamped("##[group]Run a/b@v1\n##[endgroup]\nworking")
    assert outline(tree_of(log)) == ["Run a/b@v1 1-3 unknown 2s"]
    assert outline(tree_of(log, is_growing=True)) == ["Run a/b@v1 1-3 running 2s"]


def test_an_error_fails_an_action_when_it_is_the_last_word():
    log = stamped("##[group]Run a/b@v1\n##[endgroup]\n##[error]No token\nPost job cleanup.")
    assert outline(tree_of(log))[0] == "Run a/b@v1 1-3 failed 3s"


def test_gh_columns_name_the_job_and_its_steps():
    log = stamped("Current runner version: '9'", "lint\tSet up job\t")
    log += stamped("##[group]Run a/b@v1\n##[endgroup]\n##[group]Run c/d@v1\n##[endgroup]", "lint\tCheck style\t")
    assert [(step.title, step.depth, step.end_line) for step in tree_of(log)] == [
        ("lint", 0, 4),
        ("Set up job", 1, 0),
        ("Check style", 1, 4),
    ]


def test_composite_markers_nest_and_state_their_result():
    log = """
        ##[group]Run ./setup
        ##[endgroup]
        ##[start-action display=Try a%3B b;id=s.one]
        ##[group]Run false
        shell: bash
        ##[endgroup]
        ##[error]Process completed with exit code 1.
        ##[end-action id=s.one;outcome=failure;conclusion=success;duration_ms=1500]
        Post job cleanup.
    """
    assert outline(tree_of(stamped(log)))[:2] == ["Run ./setup 1-8 passed 8s", "  Try a; b 3-8 passed 1.5s"]


def test_azure():
    log = """
        ##[section]Starting: Job
        ##[section]Starting: Restore
        ##[section]Finishing: Restore
        ##[section]Starting: Build
        ##[error]Bash exited with code '1'.
        ##[section]Finishing: Build
        ##[section]Finishing: Job
    """
    assert outline(tree_of(stamped(log))) == ["Job 1-7 failed 6s", "  Restore 2-3 passed 1s", "  Build 4-6 failed 2s"]


def test_gitlab_blames_the_script_and_never_the_cleanup():
    log = (
        b"section_start:1900000000:get_sources\r\x1b[0KGetting source\n"
        b"section_end:1900000002:get_sources\r\x1b[0Ksection_start:1900000002:step_script\r\x1b[0KScript\n"
        b"section_start:1900000003:lint[collapsed=true]\r\x1b[0K\n"
        b"section_end:1900000004:lint\r\x1b[0K\n"
        b"section_start:1900000004:unit\r\x1b[0KUnit tests\n"
        b"section_end:1900000009:step_script\r\x1b[0Ksection_start:1900000009:after_script\r\x1b[0KAfter\n"
        b"section_end:1900000010:after_script\r\x1b[0K\n"
        b"ERROR: Job failed: exit code 1\n"
    )
    assert outline(tree_of(log)) == [
        "Getting source 1-1 passed 2s",
        "Script 2-5 failed 7s",
        "  lint 3-4 passed 1s",
        "  Unit tests 5-5 failed 5s",
        "After 6-7 unknown 1s",
    ]


def test_travis_folds_and_timed_commands():
    times = b"start=1900000000000000000,finish=1900000002500000000,duration=2500000000\r\x1b[0K"
    log = (
        b"travis_fold:start:install\r\x1b[0Ktravis_time:start:aa\r\x1b[0K$ make deps\n"
        b"travis_time:end:aa:" + times + b"travis_fold:end:install\r\x1b[0K\n"
        b"travis_time:start:bb\r\x1b[0K$ make test\n"
        b"travis_time:end:bb:" + times + b"\n"
        b'The command "make test" exited with 2.\n'
    )
    assert outline(tree_of(log)) == ["make deps 1-2 passed 2.5s", "make test 3-5 failed 2.5s"]


def test_a_scripts_own_travis_fold_is_titled_by_its_name():
    log = (
        b"travis_fold:start:-unit\r\x1b[0K+ulimit -c 0\ntravis_fold:end:-unit\r\x1b[0K\n"
        b"travis_fold:start:docs\r\x1b[0Ktravis_time:end:aa:start=1,finish=2\r\x1b[0K"
        b'The command "fold docs" exited with 0.\n'
    )
    assert [step.title for step in tree_of(log)] == ["unit", "docs"]


def test_buildkite_takes_its_times_from_escapes():
    log = (
        "\x1b_bk;t=1900000000000\x07~~~ Preparing working directory\n"
        "\x1b_bk;t=1900000004000\x07--- :go: Tests\n"
        "--- FAIL: TestSum (0.01s)\n"
        "🚨 Error: The command exited with status 1\n"
    )
    assert outline(tree_of(log)) == ["Preparing working directory 1-1 passed 4s", "Tests 2-4 failed"]


def test_neither_a_go_test_nor_a_diff_in_a_build_is_taken_for_buildkite():
    assert not tree_of("=== RUN TestSum\n--- FAIL: TestSum (0.01s)\n--- a/sum.go\n+++ b/sum.go\n--- done\n")


def test_teamcity_keeps_flows_apart():
    log = """
        ##teamcity[blockOpened name='It|'s one' flowId='1']
        ##teamcity[blockOpened name='Two' flowId='2']
        ##teamcity[blockClosed name='It|'s one' flowId='1']
        ##teamcity[buildProblem description='no']
        ##teamcity[blockClosed name='Two' flowId='2']
    """
    assert outline(tree_of(log)) == ["It's one 1-3 unknown", "Two 2-5 failed"]


def test_jenkins_blames_the_last_stage_that_ran():
    log = """
        [Pipeline] node
        [Pipeline] {
        [Pipeline] { (Build)
        [Pipeline] {
        [Pipeline] }
        [Pipeline] }
        [Pipeline] { (Test)
        [Pipeline] }
        [Pipeline] { (Deploy)
        Stage "Deploy" skipped due to earlier failure(s)
        [Pipeline] }
        [Pipeline] }
        Finished: FAILURE
    """
    assert outline(tree_of(log)) == ["Build 3-6 passed", "Test 7-8 failed", "Deploy 9-11 skipped"]


def test_parallel_jenkins_stages_are_siblings():
    opened = ["{ (Tests)", "{ (Branch: a)", "{ (Branch: b)", "{ (a)", "{ (b)"]
    tree = tree_of("".join(f"[Pipeline] {text}\n" for text in [*opened, *"}}}}}"]) + "after\n")
    assert [(step.title, step.depth, step.end_line) for step in tree] == [("Tests", 0, 9), ("a", 1, 3), ("b", 1, 5)]


def test_sbuild():
    def box(title, clock):
        rule = f"+{'-' * 78}+\n"
        return f"{rule}| {title:45}Tue, 01 Jan 2030 {clock} +0000 |\n{rule}"

    log = box("Update chroot", "10:00:00") + box("Build", "10:00:30") + box("Summary", "10:02:00")
    assert outline(tree_of(log + "Status: attempted\n")) == [
        "Update chroot 1-3 passed 30s",
        "Build 4-6 failed 90s",
        "Summary 7-10 unknown",
    ]


def test_a_diffs_files_count_the_lines_of_their_hunks_alone():
    first = "diff --git a/a b/a\n--- a/a\n+++ b/a\n@@ -1,2 +1,3 @@\n--- a rule\n+b\n+++ a sum\n c\n"
    tree = tree_of(f"{first}diff --git a/b b/b\n@@ -1 +0,0 @@\n-gone\n-- \n2.50.0\n")
    assert [tree.changes(number) for number in range(len(tree))] == [(2, 1), (0, 1)]
    assert tree_of("::group::a\n@@ -0,0 +1 @@\n+a\n", format="groups").changes(0) is None


def test_a_step_is_titled_by_its_command_and_not_by_what_it_sets_first():
    script = 'PATH="bin:$PATH"\nexport PATH\n./build.sh'
    assert tree_of(stamped(f"##[group]Run PATH=bin\n{script}\nshell: sh\n##[endgroup]")).titles[-1] == "Run ./build.sh"


def test_a_diff_has_a_step_for_each_file_whatever_its_headers():
    hunk = "@@ -1 +1 @@\n-old\n+::group::new\n"
    for log in (
        f"diff --git a/a.c b/a.c\nindex 1..2\n--- a/a.c\n+++ b/a.c\n{hunk}diff --git a/b.c b/b.c\n{hunk}",
        f"--- a/a.c\n+++ b/a.c\n{hunk}{hunk}--- a/b.c\n+++ /dev/null\n{hunk}",
        f"a.c\n\n{hunk}{hunk}b.c\n\n{hunk}",
    ):
        tree = tree_of(log)
        assert (tree.format, list(tree.titles)) == ("diff", ["a.c", "b.c"])


def test_github_jobs_one_after_the_other_are_each_set_up_once():
    job = stamped("Waiting for a runner\nCurrent runner version: '9'\nPost job cleanup.")
    assert [(step.title, step.line, step.end_line) for step in tree_of(job * 2)][::2] == [
        ("Set up job", 0, 1),
        ("Set up job", 4, 4),
    ]


def test_spaces_at_the_ends_of_lines_change_nothing():
    log = stamped(GITHUB.replace("shell: /bin/bash", "with:"))
    assert outline(tree_of(log.replace("\n", " \t\n"))) == outline(tree_of(log))
