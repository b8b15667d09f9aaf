"""NumPy, imported on first use. That is a third of the start-up, and the scan of a build log needs none of it: so the
command line has every core at work by then. Modules on that path take `np` from here."""

from typing import TYPE_CHECKING

__all__ = ["np"]


class _LateNumpy:
    """`importlib.util.LazyLoader` would do, but is not safe among threads before Python 3.12."""

    def __getattr__(self, name: str) -> object:
        import numpy

        found = vars(self)[name] = getattr(numpy, name)
        return found


if TYPE_CHECKING:
    import numpy as np
else:
    np = _LateNumpy()
