"""The shapes of escape sequences in raw bytes."""

import re

BOM = b"\xef\xbb\xbf"

# The order matters: a Jenkins note looks like a colour code until its payload. None may cross a line end.
ESCAPE = re.compile(
    rb"\x1b(?:"
    rb"\[8mha:[A-Za-z0-9+/=]*(?:\x1b\[0m)?"
    rb"|\[[0-?]*[ -/]*[@-~]?"  # CSI, possibly cut off
    rb"|[\]_P^X][^\x07\x1b\n]*(?:\x07|\x1b\\)?"  # OSC, APC and their kin
    rb"|[ -/]*[0-~]?"
    rb")"
    rb"|\[8mha:[A-Za-z0-9+/=]*(?:\[0m)?"  # a Jenkins note that lost its ESC bytes
    rb"|\^\[\[[0-9;:]*[mK]"  # `gh` spells ESC as ^[
    rb"|" + BOM
)
# Erasing the line, or going back to its first column, starts a new frame as CR does.
REDRAW = re.compile(rb"\x1b\[(?:[12]K|[01]?G)")
