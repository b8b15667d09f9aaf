"""Dialects and the step tree: markers, held as data, are sighted on candidate lines and drive one stack."""

from viewer.formats.dialects import PLAIN, Dialects, Status, UnknownFormatError, check_format, load_dialects
from viewer.steps.finder import StepFinder
from viewer.steps.step import Step
from viewer.steps.tree import StepTree

__all__ = [
    "PLAIN",
    "Dialects",
    "Status",
    "Step",
    "StepFinder",
    "StepTree",
    "UnknownFormatError",
    "check_format",
    "load_dialects",
]
