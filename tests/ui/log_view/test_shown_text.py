from hypothesis import given
from hypothesis import strategies as st

from viewer.text.roles import TextRole
from viewer.ui.log_view.shown_text import Edit, ShownText


@given(st.text("a😀漢\t", max_size=12), st.integers(0, 100))
def test_indexes_are_utf16_units(text, start):
    shown = ShownText(text, start)
    for column in range(len(text) + 1):
        index = len(text[:column].encode("utf-16-le")) // 2
        assert (shown.index_of(start + column), shown.column_at(index)) == (index, start + column)


def test_hidden_columns_keep_their_numbers():
    shown = ShownText("12:00 😀 ##[x]go", edits=[Edit(0, 6), Edit(8, 13)])
    assert shown.text == "😀 go"
    assert [shown.index_of(column) for column in (0, 3, 6, 7, 8, 10, 13, 15)] == [0, 0, 0, 2, 3, 3, 3, 5]
    assert [shown.column_at(index) for index in (0, 2, 3, 5)] == [6, 7, 13, 15]


def test_a_stand_in_is_taken_as_a_whole():
    shown = ShownText("at marker!", edits=[Edit(3, 9, "Go", TextRole.TITLE)])
    assert (shown.text, shown.stand_ins()) == ("at Go!", [(3, 5, TextRole.TITLE)])
    assert [shown.column_at(index) for index in range(7)] == [0, 1, 2, 3, 9, 9, 10]


def test_controls_are_made_harmless():
    assert ShownText("a\u202eb\u2028c\x00").text == "a\ufffdb\ufffdc␀"
