"""The errors that a user can do something about."""


class SteplogError(Exception):
    """Bad input. The message is one line that names the cause, fit to show as it is."""
