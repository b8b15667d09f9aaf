"""Patterns of data files stay text until they are needed: few ever are."""

import re
from functools import cache

compiled = cache(re.compile)
