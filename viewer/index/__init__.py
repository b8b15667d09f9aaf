"""Blocks, line lookup and the scanning pass. Lines are numbered from 0 here and in every layer above."""

from viewer.index.analysis import Analysis
from viewer.index.block import Block, Candidate
from viewer.index.lines import Lines
from viewer.index.scanner import Scanner
from viewer.index.shelf import Shelf
from viewer.index.spans import Limits, Span
from viewer.index.triggers import Owners, Trigger

__all__ = ["Analysis", "Block", "Candidate", "Limits", "Lines", "Owners", "Scanner", "Shelf", "Span", "Trigger"]
