"""Open what the options name, and pass on what there is to say about it."""

from collections.abc import Iterable

from viewer.cli.console import complain
from viewer.engine_options import source_options
from viewer.index import Lines
from viewer.log import Log
from viewer.options import Options
from viewer.source import Notice, open_source
from viewer.support.shared_files import STANDARD_INPUT
from viewer.text.timestamps import find_stamp

_SAMPLE_LINES = 200


def open_log(path: str, options: Options, lines_only: bool = False) -> Log:
    return Log(open_source(path, source_options(options)), options.format, lines_only=lines_only, use_pool=True)


class Notices:
    """Tells each notice of one input once, on standard error."""

    def __init__(self, path: str) -> None:
        self._name = "standard input" if path == STANDARD_INPUT else path
        self._told: set[tuple[int, Notice]] = set()
        self.has_error = False

    def tell(self, notices: Iterable[Notice], generation: int = 0) -> None:
        for notice in notices:
            if (generation, notice) not in self._told:
                self._told.add((generation, notice))
                self.has_error |= notice.is_error
                complain(notice.text if notice.text.startswith(self._name) else f"{self._name}: {notice.text}")

    def tell_if_empty(self, size: int) -> None:
        if not size and not self.has_error:
            self.tell([Notice("the log is empty")])

    def explain_no_match(self, options: Options, lines: Lines) -> None:
        if (options.since or options.until) and lines and not any(map(find_stamp, lines.texts(0, _SAMPLE_LINES))):
            self.tell([Notice("--since and --until need timestamps, and the log does not start with any")])
