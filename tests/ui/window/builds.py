"""Small runs and server logs for the window to open."""

import json
import zipfile

ERROR = "src/sum.c:3:7: error: expected ';'"


def job(*, error=None, lines=("compiling",)):
    """A finished job as GitHub writes it. Its third step holds `lines`, from line 9 on, and then the error."""
    texts = ["Current runner version: '2.322.0'"]
    for command, output in (("./fetch", "fetched"), ("./configure", "configured")):
        texts += [f"##[group]Run {command}", "##[endgroup]", output]
    texts += ["##[group]Run make", *lines, "##[endgroup]"]
    texts += [error, "##[error]Process completed with exit code 2."] if error else []
    return stamped([*texts, "Cleaning up orphan processes"])


def stamped(texts):
    return "".join(
        f"2030-01-01T10:{number // 60:02}:{number % 60:02}.0000000Z {text}\n" for number, text in enumerate(texts)
    )


JOBS = {"0_lint.txt": job(), "1_build.txt": job(error=ERROR), "2_docs.txt": job()}


def write_run(path, jobs=JOBS):
    """An archive where the name ends in `.zip`, and otherwise a folder."""
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w") as archive:
            for name, text in jobs.items():
                archive.writestr(name, text)
    else:
        path.mkdir()
        for name, text in jobs.items():
            (path / name).write_bytes(text.encode())
    return path


def served(service, seconds, level="INFO"):
    """A record at each of these seconds past ten o'clock."""
    return "".join(f"2030-01-01 10:{each // 60:02}:{each % 60:02} {level} {service} at {each}\n" for each in seconds)


def requests(count, first=0):
    """JSON lines, one a second from 10:00. Every tenth is a slow error of `mail`."""

    def record(number):
        is_bad = number % 10 == 9
        return {
            "time": f"2026-03-01T10:{number // 60:02}:{number % 60:02}Z",
            "level": "error" if is_bad else "info",
            "msg": f"timeout after {number} tries" if is_bad else f"served order {number}",
            "service": "mail" if is_bad else "api",
            "status": 503 if is_bad else 200,
            "ms": number,
            "request": {"id": f"r{number}"},
        }

    return "".join(f"{json.dumps(record(number))}\n" for number in range(first, first + count))
