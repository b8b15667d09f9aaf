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
