"""Patterns, filters and folds, giving rows."""

from viewer.query.rows import AllRows, FoldedRows, RevealedRows, Rows

__all__ = ["AllRows", "FoldedRows", "RevealedRows", "Rows"]
