"""What the rest of the program sees of a run's input: a set of members, each of which opens as a `Source`."""

import re
from collections.abc import Callable, Collection
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from viewer.source.base import Notice, Source, SourceOptions

MOST_JOBS = 5_000


@dataclass(frozen=True, eq=False)
class Member:
    """One job's log. Its source holds no descriptor, and is closed with the set at the latest."""

    name: str  # unique in its set
    path: str  # of its file, to show
    size: int  # stored bytes when it was found: a weight for progress
    first_line: int  # how many lines of its file come before it
    open: Callable[[], Source]


class MembersUpdate(NamedTuple):
    """What one look at a run's input found, apart from members that have come or gone."""

    grown: tuple[Member, ...] = ()  # their files have changed, so their sources are worth a poll
    pending: float | None = None  # the share searched so far, while more members may be found without waiting
    streaming: bool = False  # a pipe whose writer has not closed it
    notices: tuple[Notice, ...] = ()  # each is reported once


class MemberSet:
    """The members of a run. For the scanning thread only, but for `reconfigure`."""

    name: str  # of the input, for messages
    members: tuple[Member, ...] = ()  # replaced by `poll`; those that stay are the same objects, and new ones come last
    is_one_file = False  # the members are consecutive parts of one file

    def poll(self) -> MembersUpdate:
        raise NotImplementedError

    def reconfigure(self, options: SourceOptions) -> None:
        """Read the same input another way. The next `poll` replaces every member."""
        raise NotImplementedError

    def watch(self, wake: Callable[[], None]) -> None:
        """Call `wake`, on any thread, when a `poll` may find something. A folder needs polling on a timer."""

    def close(self) -> None:
        raise NotImplementedError


def unused_name(name: str, used: Collection[str]) -> str:
    """`name`, made fit to show, and with a number where it is taken."""
    name = displayable(name)
    return name if name not in used else next(new for n in count(2) if (new := f"{name} ({n})") not in used)


def displayable(name: str) -> str:
    """`name` without the controls and stray bytes that a file or a job may be called by."""
    return re.sub("[\0-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]", "\ufffd", name)
