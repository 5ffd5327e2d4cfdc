"""Gathering what many rules want to know of a file, so that each of its sides is parsed once."""

from collections.abc import Hashable

from covenant.syntax.search import Hit, Search


class Unanswered(Exception):
    """The question is noted. Carry out the searches, and ask again."""


class Questions:
    def __init__(self, answers: dict[Hashable, list[Hit]]) -> None:
        """`answers` are those that are known already. It gains the new ones."""
        self._answers = answers
        self._asked: dict[Hashable, Search] = {}
        self._unsent: dict[Hashable, Search] = {}

    def ask(self, language: str, text: str, rule: str) -> None:
        question = language, text, rule
        if question in self._answers or question in self._asked:
            return
        if (language, text) not in self._unsent:
            self._unsent[language, text] = Search(language, text)
        search = self._unsent[language, text]
        search.hits[rule] = []
        self._asked[question] = search

    def answer(self, language: str, text: str, rule: str) -> list[Hit]:
        question = language, text, rule
        if question not in self._answers:
            search = self._asked[question]
            if not search.is_done:
                raise Unanswered
            self._answers[question] = search.hits[rule]
        return self._answers[question]

    def take_searches(self) -> list[Search]:
        """For the questions since the last time."""
        searches = list(self._unsent.values())
        self._unsent = {}
        return searches
