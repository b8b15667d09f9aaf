"""Large patterns, and those of data files, stay text until they are needed: compiling all would slow each start."""

import re
from functools import cache
from typing import AnyStr, cast

from viewer.support.user_pattern import UserPattern

_compile = cache(re.compile)


def compiled(pattern: AnyStr, flags: int = 0) -> re.Pattern[AnyStr]:
    if type(pattern) is UserPattern:
        return cast("re.Pattern[AnyStr]", pattern.with_flags(flags))
    return _compile(pattern, flags)
