"""What tests must ask or expect differently on each system."""

import gc

import psutil

NOT_FOUND = "File not found." if psutil.WINDOWS else "No such file or directory"


def open_descriptors():
    gc.collect()
    process = psutil.Process()
    return process.num_handles() if psutil.WINDOWS else process.num_fds()
