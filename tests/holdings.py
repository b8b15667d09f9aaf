"""What this process holds, for tests that look for leaks."""

import gc

import psutil


def open_descriptors():
    gc.collect()
    process = psutil.Process()
    return process.num_handles() if psutil.WINDOWS else process.num_fds()
