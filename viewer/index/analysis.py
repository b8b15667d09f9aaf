"""What the scanning pass asks of those who ride along with it: the step and problem finders."""

from typing import Any, Protocol

from viewer.index.block import Block, Candidate
from viewer.text.matcher import Trigger


class Analysis(Protocol):
    """Its results must not depend on where blocks happen to end."""

    def begin(self, head: list[str]) -> None:
        """Forget everything and get ready for a log whose first plain lines are `head`."""

    @property
    def triggers(self) -> tuple[Trigger, ...]:
        """What picks the plain lines worth a look, each once. They may be dropped later, as when a limit is reached,
        but not reordered."""

    def prepare(self, block: Block) -> Any:
        """Do dense work that needs no state. Runs on any thread, in any order."""

    def examine(self, block: Block, candidates: list[Candidate], prepared: Any) -> Any:
        """What a block holds, with lines counted from its first. Changes nothing. Where the block's `first_line` is
        not known, this runs ahead of its turn, in another process, and the findings are pickled. In turn, they
        may be left to be worked out as they are taken."""

    def holds(self, first_line: int, findings: Any) -> bool:
        """Whether findings that were made ahead of their turn still hold, now that it has come."""

    def take(self, first_line: int, findings: Any) -> None:
        """Take in the next block."""

    def commit(self) -> None:
        """What has been read is final."""

    def rollback(self) -> None:
        """Go back to the last commit: the end of the log has grown and will be read again."""
