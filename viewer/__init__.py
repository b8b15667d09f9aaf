"""steplog: a log viewer. Scripts start at `viewer.log`."""

__version__ = "1.0.0"
