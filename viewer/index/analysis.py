"""What the scanning pass asks of those who ride along with it: the step and problem finders."""

from typing import Any, Protocol

from viewer.index.block import Block, Candidate


class Analysis(Protocol):
    """Its results must not depend on where blocks happen to end."""

    def begin(self, head: list[str]) -> None:
        """Forget everything and get ready for a log whose first plain lines are `head`."""

    @property
    def triggers(self) -> tuple[bytes, ...]:
        """Hyperscan expressions, best long literals, that pick the plain lines worth a look. They may be dropped
        later, as when a limit is reached, but not reordered."""

    def prepare(self, block: Block) -> Any:
        """Do dense work that needs no state. Runs on any thread, in any order, before `first_line` is known."""

    def read(self, block: Block, candidates: list[Candidate], prepared: Any) -> None:
        """Take in the next block."""

    def commit(self) -> None:
        """What has been read is final."""

    def rollback(self) -> None:
        """Go back to the last commit: the end of the log has grown and will be read again."""
