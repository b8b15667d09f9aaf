"""Patterns, filters and folds, giving rows."""

from viewer.query.counting import count_matches
from viewer.query.export import visible_chunks
from viewer.query.field_counts import FieldCounter, FieldCounts, count_by
from viewer.query.filter import Filter
from viewer.query.matches import Matches
from viewer.query.patterns.compiled import CompiledPattern, Pattern, compile_pattern
from viewer.query.patterns.errors import PatternError, PatternTimeout
from viewer.query.patterns.long_lines import spans_in_line
from viewer.query.period import TimeError
from viewer.query.record_export import csv_chunks, json_chunks
from viewer.query.record_selection import matching_records
from viewer.query.rows import AllRows, FoldedRows, RevealedRows, Rows
from viewer.query.search import Search
from viewer.query.where_syntax import WhereError

__all__ = [
    "AllRows",
    "CompiledPattern",
    "FieldCounter",
    "FieldCounts",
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
    "WhereError",
    "compile_pattern",
    "count_by",
    "count_matches",
    "csv_chunks",
    "json_chunks",
    "matching_records",
    "spans_in_line",
    "visible_chunks",
]
