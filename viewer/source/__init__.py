"""Bytes in: files, pipes, archives, encodings, line recovery and watching for change."""
