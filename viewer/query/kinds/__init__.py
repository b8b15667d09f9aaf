"""The kinds of line that a document has, each with its count, level and times."""

from viewer.query.kinds.counter import KindCounter, find_kinds
from viewer.query.kinds.kinds import Kind, Kinds

__all__ = ["Kind", "KindCounter", "Kinds", "find_kinds"]
