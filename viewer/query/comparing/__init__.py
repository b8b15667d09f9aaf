"""Compare a log or a run with a baseline, to find what is new in it."""

from viewer.query.comparing.comparer import BaselineError, Comparer, compare

__all__ = ["BaselineError", "Comparer", "compare"]
