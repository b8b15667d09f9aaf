"""Check the options that only the engine can judge. Each part of it is loaded only if its option is there."""

from viewer.cli.options import Options


def check_options(options: Options) -> None:
    """Raises `SteplogError` for an unknown format, a bad pattern or a bad time."""
    if options.format is not None:
        from viewer.steps import check_format

        check_format(options.format)
    if options.has_filter:
        from viewer.cli.filtering import Filtering

        Filtering(options)
