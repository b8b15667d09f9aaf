"""Folders, the cache and data files. Nothing here knows about logs."""
