"""Gathering what many rules want to know of many files, so that one run of ast-grep answers it all."""

from collections.abc import Hashable

from covenant.syntax.search import Hit, Search, carry_out

# The texts of a batch stay in memory until it has run.
_MAX_CHARACTERS = 8 << 20
_MAX_TEXTS = 1000


class Unanswered(Exception):
    """The question is noted. Run the batch, and ask again."""


class SearchBatch:
    """A text goes by a key of the asker's choice."""

    def __init__(self) -> None:
        self._waiting: dict[Hashable, Search] = {}
        self._answers: dict[tuple[Hashable, str], list[Hit]] = {}
        self._characters = 0

    @property
    def is_full(self) -> bool:
        return self._characters >= _MAX_CHARACTERS or len(self._waiting) >= _MAX_TEXTS

    def ask(self, key: Hashable, language: str, text: str, rule: str) -> None:
        if (key, rule) in self._answers:
            return
        if key not in self._waiting:
            self._waiting[key] = Search(language, text)
            self._characters += len(text)
        self._waiting[key].hits[rule] = []

    def answer(self, key: Hashable, rule: str) -> list[Hit]:
        if (key, rule) not in self._answers:
            raise Unanswered
        return self._answers[key, rule]

    def run(self) -> None:
        carry_out(list(self._waiting.values()))
        for key, search in self._waiting.items():
            for rule, hits in search.hits.items():
                self._answers[key, rule] = hits
        self._waiting = {}
