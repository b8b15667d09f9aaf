"""Patterns, filters and folds, giving rows.

The names in `__init__.pyi` are each imported on first use, as the window opens without most. What launch imports
therefore writes `query.Search`, and not `from viewer.query import Search`.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
