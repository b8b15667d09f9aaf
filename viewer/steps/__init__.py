"""Dialects and the step tree."""
