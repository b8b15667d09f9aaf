from .counting import count_matches
from .export import visible_chunks
from .field_counts import FieldCounter, FieldCounts, count_by
from .filter import Filter
from .matches import Matches
from .patterns.compiled import CompiledPattern, compile_pattern
from .patterns.errors import PatternError, PatternTimeout
from .patterns.long_lines import spans_in_line
from .patterns.pattern import Pattern
from .period import TimeError
from .record_export import csv_chunks, json_chunks
from .record_selection import matching_records
from .rows import AllRows, FoldedRows, RevealedRows, Rows
from .search import Search
from .where_syntax import WhereError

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
