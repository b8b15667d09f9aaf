"""Large patterns, and those of data files, stay text until they are needed: compiling all would slow each start."""

import re
from functools import cache
from typing import cast

from viewer.support.user_pattern import UserPattern

_compile = cache(re.compile)


def compiled(pattern: str, flags: int = 0) -> re.Pattern[str]:
    if type(pattern) is UserPattern:
        return cast("re.Pattern[str]", pattern.with_flags(flags))
    return _compile(pattern, flags)
