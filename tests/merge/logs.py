from datetime import datetime, timedelta

from viewer.index import Limits
from viewer.log import Log
from viewer.merge import Merge
from viewer.source import SourceOptions, source_from_bytes

START = datetime(2026, 3, 1, 12)


def record(seconds, text, level="INFO"):
    return f"{START + timedelta(seconds=seconds):%Y-%m-%d %H:%M:%S},000 {level} {text}\n"


def server_log(name, seconds):
    return "".join(record(each, f"{name} {each}") for each in seconds)


def log_of(text):
    return Log(source_from_bytes(text.encode(), SourceOptions()), zone="UTC")


def merge_of(*texts, block_bytes=1 << 20):
    readers = [(chr(ord("a") + place), log_of(text)) for place, text in enumerate(texts)]
    return Merge(readers, limits=Limits(block_bytes=block_bytes, tail_bytes=block_bytes // 4))


def messages(document):
    return [text.split(" ", 3)[-1] for text in document.lines.texts()]
