"""Blocks, line lookup and the scanning pass. Lines are numbered from 0 here and in every layer above."""

from viewer.index.analysis import Analysis
from viewer.index.block import Block, Candidate
from viewer.index.lines import Lines
from viewer.index.scanner import Scanner
from viewer.index.spans import Limits, Span
from viewer.index.spill_list import SpillList
from viewer.index.triggers import Owners
from viewer.text.matcher import Trigger

__all__ = ["Analysis", "Block", "Candidate", "Limits", "Lines", "Owners", "Scanner", "Span", "SpillList", "Trigger"]
