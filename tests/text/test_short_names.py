import pytest

from viewer.text.short_names import short_names


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        (["logs/api.log", "db.jsonl.gz"], ["api", "db"]),
        (["app.log", "app.log.1", "app.log.2.gz"], ["app", "app.1", "app.2"]),
        (["srv/east/app.log", "srv/west/app.log"], ["east", "west"]),
        (["shop-production-api.log", "shop-production-mail.log"], ["api", "mail"]),
        (["notifications-worker.log", "db.log"], ["notifi…orker", "db"]),
        (["a.log", "a.txt", "\x1b.log"], ["a 1", "a 2", "␛"]),
        ([], []),
    ],
)
def test_labels_are_short_and_distinct(names, labels):
    assert short_names(names) == dict(zip(names, labels, strict=True))
