"""A log that a test appends to, for checking that following gives what opening gives."""

import pickle
from unittest.mock import patch

from viewer.index import Limits, Scanner
from viewer.source import SourceInfo, Update

TINY = Limits(block_bytes=48, giant_bytes=1 << 20, tail_bytes=8)


class GrowingSource:
    info = SourceInfo()

    def __init__(self, data=b""):
        self.data = data

    @property
    def size(self):
        return len(self.data)

    def read(self, offset, size):
        return self.data[offset : offset + size]

    def poll(self):
        return Update()


def scan_in_pieces(data, cuts=(), analyses=(), limits=TINY, is_ahead=False):
    """Scan `data` as if it had been appended in pieces that end at `cuts`, and return its lines. With `is_ahead`,
    blocks are examined ahead of their turn, as other processes would."""
    source = GrowingSource()
    scanner = Scanner(source, analyses, limits, may_fork=is_ahead)
    with patch.multiple("viewer.index.scanner", fork_count=lambda: 2, map_in_forks=_as_forks, _BLOCKS_WORTH_FORKING=1):
        for cut in [*sorted(cuts), len(data)]:
            source.data = data[:cut]
            while scanner.advance(0):
                pass
    return scanner.lines


def _as_forks(work, jobs, _count):
    return (pickle.loads(pickle.dumps(work(job))) for job in jobs)
