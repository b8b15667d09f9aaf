from viewer.steps.table import Journal


def test_a_rollback_restores_what_was_overwritten_and_forgets_what_is_new():
    journal = Journal()
    journal.put("kept", 0)
    journal.commit()
    for key, value in [("kept", 1), ("kept", 2), ("new", 3)]:
        journal.put(key, value)
    assert journal == {"kept": 2, "new": 3}
    journal.rollback()
    assert journal == {"kept": 0}
