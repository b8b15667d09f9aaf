"""Find out why a window cannot open before Qt does: it would abort, and blame the wrong library."""

import ctypes
import os
import re
import sys
from pathlib import Path

from viewer.errors import SteplogError

_LIBRARY = re.compile(r"(lib[\w+.-]+?)\.so\.(\d+)[\d.]*: cannot open shared object file")
_DEBIAN_PACKAGES = {"libglib-2.0": "libglib2.0-0", "libgthread-2.0": "libglib2.0-0"}
_WITHOUT_WINDOW = "--summary and --print work without a window"


class WindowError(SteplogError):
    """This machine cannot show a window."""


def explain_import_error(error: ImportError | OSError) -> WindowError:
    match = _LIBRARY.search(str(error))
    if not match:
        return WindowError(f"cannot load Qt: {error}; {_WITHOUT_WINDOW}")
    name, version = match.groups()
    package = _DEBIAN_PACKAGES.get(name) or f"{name.lower()}{'-' * name[-1].isdigit()}{version}"
    return WindowError(
        f"Qt needs the system library {name}.so.{version}; on Debian and Ubuntu, run: sudo apt install {package}"
    )


def check_display(plugin_folder: Path) -> None:
    """Only Linux and its kin can lack one. A platform that the user has chosen, other than X11, is left to Qt."""
    platform = os.environ.get("QT_QPA_PLATFORM", "")
    if sys.platform in ("win32", "darwin") or platform not in ("", "xcb"):
        return
    if not platform and _has_wayland():
        return
    display = os.environ.get("DISPLAY")
    if not display:
        raise WindowError(f"there is no display to open a window on (DISPLAY is not set); {_WITHOUT_WINDOW}")
    try:
        ctypes.CDLL(str(plugin_folder / "platforms" / "libqxcb.so"))
        xcb = ctypes.CDLL("libxcb.so.1")
    except OSError as error:
        raise explain_import_error(error) from error
    if not _can_connect(xcb):
        raise WindowError(f"cannot connect to the display {display}; {_WITHOUT_WINDOW}")


def _has_wayland() -> bool:
    socket = os.environ.get("WAYLAND_DISPLAY")
    return bool(socket) and Path(os.environ.get("XDG_RUNTIME_DIR", ""), str(socket)).exists()


def _can_connect(xcb: ctypes.CDLL) -> bool:
    """A connection that works stays open: an X server may reset itself when its last client leaves."""
    xcb.xcb_connect.restype = ctypes.c_void_p
    return not xcb.xcb_connection_has_error(ctypes.c_void_p(xcb.xcb_connect(None, None)))
