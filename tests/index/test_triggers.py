from hypothesis import given
from hypothesis import strategies as st

from tests.growing import GrowingSource
from viewer.index import Block, Trigger
from viewer.index.triggers import Triggers

groups = st.lists(st.text("abé", min_size=2, max_size=4) | st.just("ab\n"), max_size=5, unique=True)


@given(st.lists(groups, min_size=1, max_size=2), st.text("abé\n", max_size=40), st.integers(0, 1100))
def test_every_trigger_fires_on_just_the_lines_that_hold_it(texts_by_reader, text, blank_lines):
    text = "\n" * blank_lines + text
    block = Block(GrowingSource(text.encode()), range(len(text.encode())), 1 << 20)
    triggers = Triggers(tuple(tuple(map(Trigger, texts)) for texts in texts_by_reader))
    found = triggers.candidates(block)
    for texts, candidates in zip(texts_by_reader, found, strict=True):
        assert sorted((each.row, place) for each in candidates for place in each.triggers) == [
            (row, place)
            for row, line in enumerate(text.splitlines(keepends=True))
            for place, trigger in enumerate(texts)
            if trigger in line
        ]


def test_triggers_that_share_a_stem_fire_only_where_they_stand_whole():
    texts = ["could not build", "could not bind", "could not b", "it could not bind a port"]
    text = b"could not be\ncould not bind\ncould not\nit could not bind a port, could not build\n"
    block = Block(GrowingSource(text), range(len(text)), 1 << 20)
    [found] = Triggers((tuple(map(Trigger, texts[:2] + texts[3:])),)).candidates(block)
    assert [(each.row, sorted(each.triggers)) for each in found] == [(1, [1]), (3, [0, 1, 2])]
    [found] = Triggers((tuple(map(Trigger, texts)),)).candidates(block)
    assert [(each.row, sorted(each.triggers)) for each in found] == [(0, [2]), (1, [1, 2]), (3, [0, 1, 2, 3])]
