import threading

import pytest
from PySide6.QtCore import QMimeData, QUrl
from PySide6.QtWidgets import QApplication

from tests.ui.window.builds import ERROR, JOBS, job, stamped, write_run
from tests.ui.window.user import append
from viewer.log_set import LogSet
from viewer.ui.background import reader


def place(user):
    name, line = user.tab.model.document.origin(user.line - 1)
    return name, line + 1


def job_names(user):
    return [each.name for each in user.tab.model.document.jobs]


@pytest.mark.parametrize("name", ["run", "run.zip"])
def test_a_run_is_one_tab_that_opens_at_its_cause(start, tmp_path, name):
    user = start(write_run(tmp_path / name))
    assert (user.window.tabs.count(), job_names(user), place(user)) == (1, ["lint", "build", "docs"], ("build", 11))
    assert (user.window.status.position.text(), user.window.status.extent.text()[:7]) == ("Ln 11", "3 jobs,")


def test_a_folder_can_be_dropped_or_chosen(start, tmp_path):
    user, data = start(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(write_run(tmp_path / "dropped"))])
    user.drop(data, user.window)
    user.choose("open_folder")
    user.dialog.selectFile(str(write_run(tmp_path / "chosen")))
    user.dialog.accept()
    user.settle()
    assert [(tab.model.origin.name, len(tab.model.document.jobs)) for tab in user.window.tabs] == [
        ("dropped", 3),
        ("chosen", 3),
    ]


def test_the_pasted_output_of_gh_is_a_run(start):
    user = start()
    lines = [f"{name}\tBuild\t{line}" for name in ("lint", "build") for line in job().splitlines(keepends=True)]
    QApplication.clipboard().setText("".join(lines))
    user.press("Ctrl+V")
    assert job_names(user) == ["lint", "build"]


def test_it_opens_at_the_first_cause_while_later_jobs_are_unread(start, tmp_path, monkeypatch):
    may_go_on, scan = threading.Event(), LogSet.scan

    def scan_two_jobs(self, _seconds):
        jobs = self.snapshot().jobs
        return scan(self, 0) if may_go_on.is_set() or len(jobs) < 2 or jobs[1].document.progress is not None else True

    monkeypatch.setattr(LogSet, "scan", scan_two_jobs)
    monkeypatch.setattr(reader, "_SMALL_FILE_SECONDS", 0)
    user = start()
    user.window.opener.open_paths([str(write_run(tmp_path / "run.zip"))])
    user.wait_for(lambda: user.tab.model.document and user.tab.model.document.jobs and place(user) == ("build", 11))
    assert job_names(user) == ["lint", "build"]
    may_go_on.set()
    user.settle()
    assert (len(job_names(user)), place(user)) == (3, ("build", 11))


def test_jobs_place_and_marks_come_back_by_job(start, tmp_path):
    folder = write_run(tmp_path / "run")
    user = start("--job", "lint", "--job", "build", folder)
    user.type("jm")
    user.leave()
    append(folder / "0_lint.txt", stamped(["late"] * 3))
    user = start()
    assert (job_names(user), place(user), user.tab.model.marks) == (["lint", "build"], ("build", 12), {user.line - 1})


def test_a_folder_gains_lines_and_jobs_and_the_user_stays_put(start, tmp_path):
    folder = write_run(tmp_path / "run")
    user = start(folder)
    user.type("m")
    model = user.tab.model
    model.set_folded(model.document.jobs[2].step, False)
    append(folder / "0_lint.txt", stamped(["##[group]Run ./late", "late", "##[endgroup]"]))
    (folder / "3_deploy.txt").write_text(job())
    user.wait_for(lambda: len(job_names(user)) == 4 and model.document.jobs[1].first_line == 14)
    assert (place(user), model.marks) == (("build", 11), {user.line - 1})
    assert model.document.jobs[2].step not in model.folds


def test_a_filter_and_saving_cross_jobs_but_never_overwrite_one(start, tmp_path):
    folder = write_run(tmp_path / "run")
    user = start("-e", "fetched", "-e", "sum.c", folder)
    exporter = user.tab.exporter
    exporter.save(exporter.view().chunks(), tmp_path / "saved.log")
    user.wait_for(lambda: user.message.startswith("Saved"))
    texts = [line.partition("Z ")[2] for line in (tmp_path / "saved.log").read_text().splitlines()]
    assert texts == ["fetched", "fetched", ERROR, "fetched"]
    exporter.save(exporter.view().chunks(), folder / "2_docs.txt")
    assert "open here" in user.dialog.text()
    assert (folder / "2_docs.txt").read_text() == JOBS["2_docs.txt"]


def test_one_member_opens_alone(start, tmp_path):
    user = start("--member", "1_build.txt", write_run(tmp_path / "run.zip"))
    assert (job_names(user), user.line) == ([], 11)


def test_an_empty_folder_says_so(start, tmp_path):
    user = start(write_run(tmp_path / "run", {}))
    text = user.tab.failure_page.text.text() if user.tab.fault else user.tab.notices.label.text()
    assert "empty" in text or "no log" in text
