"""Patterns, filters and folds, giving rows."""

from viewer.query.counting import count_matches
from viewer.query.export import visible_chunks
from viewer.query.filter import Filter
from viewer.query.matches import Matches
from viewer.query.patterns.compiled import CompiledPattern, Pattern, compile_pattern
from viewer.query.patterns.errors import PatternError, PatternTimeout
from viewer.query.patterns.long_lines import spans_in_line
from viewer.query.period import TimeError
from viewer.query.rows import AllRows, FoldedRows, RevealedRows, Rows
from viewer.query.search import Search

__all__ = [
    "AllRows",
    "CompiledPattern",
    "Filter",
    "FoldedRows",
    "Matches",
    "Pattern",
    "PatternError",
    "PatternTimeout",
    "RevealedRows",
    "Rows",
    "Search",
    "TimeError",
    "compile_pattern",
    "count_matches",
    "spans_in_line",
    "visible_chunks",
]
