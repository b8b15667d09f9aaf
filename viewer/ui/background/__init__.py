"""Threads. They own the engine's mutable objects, and send the window only immutable results."""
