"""Read a block in the form that searching and exporting want."""

from viewer.index import Lines, Span


def whole_lines(lines: Lines, span: Span) -> bytes:
    """The visible text of a block that is no giant line, with an LF after every line, the log's last too."""
    text = lines.visible_block(span)
    if span.end == lines.end:
        text += b"\n" * (span.line_count - text.count(b"\n"))
    return text if text.endswith(b"\n") else text + b"\n"
