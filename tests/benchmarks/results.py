"""A measurement beside its target."""

from typing import NamedTuple


class UnavailableError(Exception):
    """Something that a measurement needs is not on this machine."""


class Result(NamedTuple):
    measure: str
    value: float
    unit: str
    limit: float | None = None  # None for a figure that is given only to compare with
    detail: str = ""

    @property
    def is_missed(self) -> bool:
        return self.limit is not None and not self.value <= self.limit

    def __str__(self) -> str:
        verdict = "" if self.limit is None else f"{'MISSED' if self.is_missed else 'met':6} (at most {self.limit:g})"
        return f"  {self.measure:50} {self.value:7.2f} {self.unit:15} {verdict:21} {self.detail}".rstrip()


def ratio(measure: str, ours: float, theirs: float, yardstick: str, limit: float | None = None) -> Result:
    return Result(measure, ours / theirs, f"x {yardstick}", limit, f"{ours:.3g} s against {theirs:.3g} s")
