"""A server in miniature: logs numbered lines, and reopens its log on SIGHUP. Stops when its input closes.

Each line is written in two halves, so that a reader often meets it unfinished.
"""

import select
import signal
import sys
from itertools import count
from pathlib import Path


def main(path):
    hangups = []
    signal.signal(signal.SIGHUP, lambda *_: hangups.append(True))
    log = path.open("ab", buffering=0)
    for number in count():
        if select.select([sys.stdin], [], [], 0.0005)[0]:
            print(number)
            return
        if hangups:
            hangups.clear()
            log.close()
            log = path.open("ab", buffering=0)
        log.write(b"line %d" % number)
        log.write(b" of the log\n")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
