from viewer.index import SpillList


def test_items_come_back_from_memory_and_from_the_file():
    shelf = SpillList(memory_bytes=10)
    items = [b"abc", b"", b"0123456789", b"x", b""]
    for item in items:
        shelf.append(item)
    assert [shelf[number] for number in range(len(shelf))] == items
