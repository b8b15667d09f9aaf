"""What the user asks to see."""

from dataclasses import dataclass, replace

from viewer.formats.rules import Severity
from viewer.query.patterns.compiled import Pattern
from viewer.query.rows import Range


@dataclass(frozen=True)
class Filter:
    """A line matches if it meets every condition that is set. Context lines are shown whatever they hold."""

    include: tuple[Pattern, ...] = ()
    exclude: tuple[Pattern, ...] = ()
    match_all: bool = False  # of `include`, in place of any
    level: Severity | None = None  # every line of the problems that are at least this severe
    ranges: tuple[Range, ...] | None = None
    marks: frozenset[int] | None = None
    since: str | None = None
    until: str | None = None
    context: int = 0

    @property
    def is_empty(self) -> bool:
        """Whether there is no condition, so that every line matches."""
        return self.is_text_only and not self.include and not self.exclude

    @property
    def is_text_only(self) -> bool:
        """Whether a line's own text decides if it matches."""
        return replace(self, include=(), exclude=(), match_all=False, context=0) == Filter()
