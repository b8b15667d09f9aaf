"""Blocks, line lookup and the scanning pass."""
