"""Compare a log or a run with a baseline, to find what is new in it."""
