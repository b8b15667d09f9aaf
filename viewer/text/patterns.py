"""Large patterns, and those of data files, stay text until they are needed: compiling all would slow each start."""

import re
from functools import cache

compiled = cache(re.compile)
