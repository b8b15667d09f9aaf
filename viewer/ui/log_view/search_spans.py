"""Where the user's patterns and highlighted words are in the text on screen."""

from collections.abc import Iterable, Mapping

from viewer.query import CompiledPattern, Pattern, PatternTimeout, compile_pattern


class SearchSpans:
    def __init__(self) -> None:
        self._patterns: list[CompiledPattern] = []
        self._words: list[tuple[CompiledPattern, int]] = []

    def set_patterns(self, patterns: Iterable[CompiledPattern]) -> None:
        self._patterns = list(patterns)

    def set_words(self, colours: Mapping[str, int]) -> None:
        self._words = [(compile_pattern(Pattern(word)), colour) for word, colour in colours.items() if word]

    def matches(self, text: str) -> list[tuple[int, int]]:
        found = []
        for pattern in tuple(self._patterns):
            try:
                found += pattern.spans(text)
            except PatternTimeout:
                self._patterns.remove(pattern)  # or every line would wait for it; the search itself reports it
        return found

    def words(self, text: str) -> list[tuple[int, int, int]]:
        """Each with the number of its colour."""
        return [
            (start, end, colour)
            for word, colour in self._words
            if word.pattern.text in text
            for start, end in word.spans(text, seconds=1)
        ]
