"""Patterns, filters and folds, giving rows."""
