"""One line: its visible text, ANSI styles, prefix, time and highlighting."""
