"""Where the user's patterns and highlighted words are in the text on screen."""

from collections.abc import Iterable, Mapping

from viewer.query import CompiledPattern, Pattern, PatternTimeout, compile_pattern


class SearchSpans:
    def __init__(self) -> None:
        self._patterns: list[CompiledPattern] = []
        self._far_patterns: list[CompiledPattern] = []  # those that are quick enough for a whole long line
        self._words: list[tuple[CompiledPattern, int]] = []

    @property
    def has_patterns(self) -> bool:
        return bool(self._patterns)

    def set_patterns(self, patterns: Iterable[CompiledPattern]) -> None:
        self._patterns = list(patterns)
        self._far_patterns = list(self._patterns)

    def set_words(self, colours: Mapping[str, int]) -> None:
        self._words = [(compile_pattern(Pattern(word)), colour) for word, colour in colours.items() if word]

    def matches(self, text: str) -> list[tuple[int, int]]:
        return _spans_dropping_slow(self._patterns, text)

    def first_match(self, long_text: str) -> tuple[int, int] | None:
        return min(_spans_dropping_slow(self._far_patterns, long_text), default=None)

    def words(self, text: str) -> list[tuple[int, int, int]]:
        """Each with the number of its colour."""
        return [
            (start, end, colour)
            for word, colour in self._words
            if word.pattern.text in text
            for start, end in word.spans(text, seconds=1)
        ]


def _spans_dropping_slow(patterns: list[CompiledPattern], text: str) -> list[tuple[int, int]]:
    found = []
    for pattern in tuple(patterns):
        try:
            found += pattern.spans(text)
        except PatternTimeout:
            patterns.remove(pattern)  # or every line would wait for it; the search itself reports it
    return found
