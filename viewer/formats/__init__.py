"""Dialects, rules and layouts as loaded data, and the `Profile` that says which of them apply to a log."""
