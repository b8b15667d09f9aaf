"""Gather the licence notices of everything that the standalone bundle carries. Needs Debian or Ubuntu."""

import re
import shutil
import subprocess
import sysconfig
from collections.abc import Iterable
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

_NOTICES_THAT_WHEELS_LACK = Path(__file__).with_name("licences")
_NOTICE_NAME = re.compile(r"(?:^|/)(?:licenses/|(?:licen[cs]e|copying|notice)(?:\.txt|\.md)?$)", re.IGNORECASE)
_COMMON_LICENCES = Path("/usr/share/common-licenses")  # Debian's notices refer to these texts, and so does Qt's


def write_notices(folder: Path, libraries: Iterable[Path]) -> None:
    """Fill `folder`, and list its contents in a README. `libraries` are the bundled shared libraries."""
    shutil.copytree(_NOTICES_THAT_WHEELS_LACK, folder)
    shutil.copytree(_COMMON_LICENCES, folder / _COMMON_LICENCES.name)
    shutil.copy(Path(sysconfig.get_path("stdlib"), "LICENSE.txt"), folder / "Python.txt")
    # PyInstaller's own code starts the program.
    distributions = [*dependencies("steplog").values(), metadata.distribution("pyinstaller")]
    for distribution in distributions:
        _copy_notices(distribution, folder / distribution.name)
    system_packages = sorted({_owner(library) for library in libraries if _is_from_system(library)})
    for package in system_packages:
        shutil.copy(f"/usr/share/doc/{package}/copyright", folder / f"{package}.txt")
    parts = [f"Python {sysconfig.get_python_version()}", *sorted(f"{d.name} {d.version}" for d in distributions)]
    listing = "".join(f"  {part}\n" for part in [*parts, *system_packages])
    (folder / "README.txt").write_text(f"This folder holds the notices of the software in this bundle:\n\n{listing}")


def dependencies(name: str) -> dict[str, metadata.Distribution]:
    """What an installed distribution needs on this system, directly or not, without its extras."""
    found: dict[str, metadata.Distribution] = {}
    for requirement in map(Requirement, metadata.requires(name) or ()):
        if requirement.marker is None or requirement.marker.evaluate({"extra": ""}):
            distribution = metadata.distribution(requirement.name)
            found |= {distribution.name: distribution, **dependencies(requirement.name)}
    return found


def _copy_notices(distribution: metadata.Distribution, folder: Path) -> None:
    for file in distribution.files or ():
        if _NOTICE_NAME.search(file.as_posix()):
            copy = folder.joinpath(*(part for part in file.parts[1:] if part != "licenses"))
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(str(file.locate()), copy)


def _is_from_system(library: Path) -> bool:
    return library.resolve().is_relative_to("/usr/lib")


def _owner(library: Path) -> str:
    """The Debian package that a library came from. Packages differ on whether its path begins with /usr."""
    search = ["dpkg-query", "--search", f"*/{library.parent.name}/{library.name}"]
    return subprocess.run(search, capture_output=True, text=True, check=True).stdout.partition(":")[0]
