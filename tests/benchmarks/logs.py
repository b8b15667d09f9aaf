"""The logs that the benchmark reads: made up, the same on every run, and written only where they are missing."""

import gzip
import json
import random
import shutil
import zipfile
from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import count, repeat
from pathlib import Path

from tests.benchmarks.results import UnavailableError

_START = datetime(2026, 1, 5, 8)
_WORDS = ("buffer", "codec", "engine", "frame", "graph", "kernel", "layout", "parser", "queue", "render", "tensor")
_SPARE_BYTES = 2 << 30
WORST_CASES = {
    "newlines": b"\n",
    "errors": b"a.c:1:1: error: no\n",
    "groups": b"::group::a\n::endgroup::\n",
    "escapes": b"\x1b[31m\x1b[0m" * 10 + b"\n",
    "text-on-one-line": b"no_line_end_",
}


class Logs:
    def __init__(self, folder: Path, mebibytes: int) -> None:
        self.folder = folder
        self._size = mebibytes << 20
        folder.mkdir(parents=True, exist_ok=True)

    def plain(self, kind: str) -> Path:
        """`ci`: long lines and few problems. `colour`: those with colour codes. `server`: short lines with levels."""
        return self.written(f"{kind}.log", _KINDS[kind](), self._size)

    def json_lines(self) -> Path:
        return self.written("json.log", _json_records(), self._size // 4)

    def interleaved(self, log_count: int, size: int) -> list[Path]:
        """Server logs whose times take turns line by line."""
        return [
            self.written(f"service-{number}-of-{log_count}-{size}.log", _turns(number, log_count), size)
            for number in range(log_count)
        ]

    def builds_to_compare(self) -> list[Path]:
        """Two of 50 MB, of which one has other versions."""
        changed = (build.replace(b"make part3", b"make 4.4.1 part3") for build in _blocks(self.plain("ci"), copies=1))
        before = self.written("compared-before.log", _lines_of(_blocks(self.plain("ci"), copies=1)), 50_000_000)
        return [self.written("compared-now.log", _lines_of(changed), 50_000_000), before]

    def tenfold(self, kind: str) -> Path:
        return self.written(f"{kind}-tenfold.log", _blocks(self.plain(kind), copies=10), self._size * 10)

    def worst_case(self, kind: str) -> Path:
        unit = WORST_CASES[kind]
        mebibyte = unit * ((1 << 20) // len(unit))
        return self.written(f"only-{kind}.log", repeat(mebibyte, self._size >> 20), self._size)

    def compiler_errors(self, count: int) -> Path:
        errors = (b"source/part%d.c:%d:7: error: 'spare' undeclared\n" % divmod(n, 900) for n in range(count))
        return self.written(f"errors-{count}.log", errors, count * 100)

    def run_archive(self, job_count: int, job_bytes: int) -> tuple[Path, Path]:
        """A zip of failed jobs, and the same text in one gzip file."""
        archive, joined = (self.folder / f"run-{job_count}-{job_bytes}{suffix}" for suffix in (".zip", ".log.gz"))
        if not joined.exists():
            text = _build()
            text = text[: text.index(b"\n")] + text[text.index(b"\n", len(text) - job_bytes) :]
            with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as jobs:
                for number in range(job_count):
                    jobs.writestr(f"test ({number}).txt", text)
            joined.write_bytes(gzip.compress(text, 6) * job_count)
        return archive, joined

    def empty(self) -> Path:
        return self.written("empty.log", iter(()), 0)

    def gzipped(self) -> Path:
        path = self.folder / "ci.log.gz"
        if not path.exists():
            with self.plain("ci").open("rb") as source, gzip.open(path.with_suffix(".part"), "wb", 6) as packed:
                shutil.copyfileobj(source, packed)
            path.with_suffix(".part").rename(path)
        return path

    def flattened(self) -> list[Path]:
        """The folder's own `*flattened*.log`, or a build of 3 MB whose line ends have become spaces."""
        found = sorted(self.folder.glob("*flattened*.log"))
        return found or [self.written("flattened.log", iter([_build()[: 3 << 20].replace(b"\n", b" ")]), 3 << 20)]

    def written(self, name: str, chunks: Iterator[bytes], size: int) -> Path:
        """The file of that name, made of `chunks` up to about `size` bytes if it is not there yet."""
        path = self.folder / name
        if not path.exists():
            if shutil.disk_usage(self.folder).free < size + _SPARE_BYTES:
                raise UnavailableError(f"no room for {name} in {self.folder}")
            with path.with_suffix(".part").open("wb") as file:
                for chunk in chunks:
                    file.write(chunk)
                    if file.tell() >= size and chunk.endswith(b"\n"):
                        break
            path.with_suffix(".part").rename(path)
        return path


def server_records() -> Iterator[bytes]:
    """A second of a busy service at a time."""
    pick = random.Random(7)
    levels = pick.choices(["INFO", "DEBUG", "WARN", "ERROR"], [70, 18, 7, 5], k=50_000)
    records = [
        f"{level:5} [pool-{pick.randrange(12)}] shop.{pick.choice(_WORDS)} - "
        f"served {pick.choice(_WORDS)} request {pick.randrange(10**7)} after {pick.randrange(900)}ms\n"
        for level in levels
    ]
    for second in count():
        stamp, first = f"{_START + timedelta(seconds=second)}.000 ", second % 50 * 1000
        yield (stamp + stamp.join(records[first : first + 1000])).encode()


def _turns(number: int, log_count: int) -> Iterator[bytes]:
    for second in server_records():
        lines = second.splitlines(keepends=True)[: 1000 // log_count]
        yield b"".join(b"%s%03d%s" % (line[:20], row * log_count + number, line[23:]) for row, line in enumerate(lines))


def _json_records() -> Iterator[bytes]:
    pick = random.Random(7)
    for number in count():
        record = {
            "time": f"{_START + timedelta(milliseconds=2 * number):%Y-%m-%dT%H:%M:%S.%f}Z",
            "level": pick.choices(["info", "debug", "warn", "error"], [70, 18, 7, 5])[0],
            "service": pick.choice(_WORDS[:4]),
            "msg": f"served {pick.choice(_WORDS)} request {pick.randrange(10**7)}",
            "status": pick.choices([200, 404, 500, 503], [80, 10, 5, 5])[0],
            "duration_ms": round(pick.expovariate(1 / 120), 1),
            "request": {"id": f"{pick.getrandbits(64):016x}", "method": "GET"},
        }
        yield f"{json.dumps(record)}\n".encode()


def _lines_of(blocks: Iterator[bytes]) -> Iterator[bytes]:
    return (line for block in blocks for line in block.splitlines(keepends=True))


def _build() -> bytes:
    """One failed job of about 6 MB."""
    pick = random.Random(7)
    lines = ["Current runner version: '2.322.0'"]
    for step in range(36):
        lines += [f"##[group]Run make part{step}", f"make part{step}", "##[endgroup]"]
        for number in range(1100):
            name = "/".join(pick.choices(_WORDS, k=6))
            lines.append(f"[{number}/1100] Compiling source/{name}.cpp -> objects/{name}.o")
        lines += [f"source/{pick.choice(_WORDS)}.cpp:{step + 1}:7: warning: unused variable 'spare'"] * 5
    lines += ["source/main.cpp:3:10: fatal error: gone.h: No such file or directory", "##[error]The build failed."]
    stamps = (_START + timedelta(milliseconds=7 * number) for number in count())
    return "".join(f"{next(stamps):%Y-%m-%dT%H:%M:%S.%f}0Z {line}\n" for line in lines).encode()


def _builds() -> Iterator[bytes]:
    yield from repeat(_build())


def _coloured_builds() -> Iterator[bytes]:
    lines = _build().splitlines()
    yield from repeat(b"".join(b"%s\x1b[36m%s\x1b[0m%s\n" % (line[:50], line[50:70], line[70:]) for line in lines))


def _blocks(path: Path, copies: int) -> Iterator[bytes]:
    for _ in range(copies):
        with path.open("rb") as file:
            while block := file.read(8 << 20):
                yield block


_KINDS = {"ci": _builds, "colour": _coloured_builds, "server": server_records}
