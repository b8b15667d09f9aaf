import re
import tomllib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from viewer.source.archives import reading_order
from viewer.source.runs.layouts import load_run_layouts
from viewer.support.folders import resource_folder

EXAMPLES = {
    f"{path.stem} {number}": example
    for path in sorted((resource_folder() / "runs").glob("*.toml"))
    for number, example in enumerate(tomllib.loads(path.read_text(encoding="utf-8"))["example"])
}
HEADS = sorted({head for example in EXAMPLES.values() for head in example["files"].values()})
PATH_PIECES = sorted(
    {piece for example in EXAMPLES.values() for path in example["files"] for piece in re.split(r"([/_.])", path)}
)


def jobs_of(files):
    layouts = load_run_layouts()
    paths = layouts.worth_a_glance(sorted(files, key=reading_order))
    return layouts.jobs({path: layouts.glance(files[path]) for path in paths})


@pytest.mark.parametrize("name", EXAMPLES)
def test_each_layouts_examples(name):
    assert {job.name: list(job.paths) for job in jobs_of(EXAMPLES[name]["files"])} == EXAMPLES[name]["jobs"]


@pytest.mark.parametrize("name", EXAMPLES)
def test_a_folder_around_a_run_changes_nothing(name):
    files = {f"downloads/logs 7/{path}": head for path, head in EXAMPLES[name]["files"].items()}
    assert {job.name for job in jobs_of(files)} == set(EXAMPLES[name]["jobs"])


@pytest.mark.parametrize(
    ("path", "name"),
    [("3_test (5).txt", "test (5)"), ("web.log.gz", "web"), ("2030_01.log", "2030_01"), ("py 3.12", "py 3.12")],
)
def test_a_file_that_states_no_name_lends_its_own(path, name):
    assert jobs_of({path: "text"}) == [(name, (path,))]


def test_a_packed_copy_beside_its_original_counts_once():
    jobs = jobs_of({"a.log": "same", "a.log.gz": "same", "b.log": "new", "b.log.gz": "old"})
    assert [job.paths for job in jobs] == [("a.log",), ("b.log",), ("b.log.gz",)]


@given(
    st.dictionaries(
        st.lists(st.sampled_from(PATH_PIECES) | st.text(max_size=2), max_size=9).map("".join),
        st.sampled_from(HEADS) | st.text(),
    )
)
def test_whatever_the_files_none_is_in_two_jobs(files):
    paths = [path for job in jobs_of(files) for path in job.paths]
    assert len(paths) == len(set(paths))
    assert set(paths) <= set(files)


def test_the_real_runs(shared, open_run):
    folders = {path.parent for path in shared.glob("corpus/runs/*/*.txt")}
    assert folders
    for folder in folders:
        assert set(open_run(folder).texts) == {path.stem.partition("_")[2] for path in folder.glob("*.txt")}
