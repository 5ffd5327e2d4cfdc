"""Gathering what many rules want to know of a file, so that each of its sides is parsed once."""

from covenant.syntax.search import Hit, Search


class Unanswered(Exception):
    """The question is noted. Carry out the searches, and ask again."""


class Questions:
    def __init__(self) -> None:
        self._asked: dict[tuple[str, str], Search] = {}
        self._unsent: dict[str, Search] = {}

    def ask(self, side: str, language: str, text: str, rule: str) -> None:
        if (side, rule) in self._asked:
            return
        if side not in self._unsent:
            self._unsent[side] = Search(language, text)
        search = self._asked[side, rule] = self._unsent[side]
        search.hits[rule] = []

    def answer(self, side: str, rule: str) -> list[Hit]:
        search = self._asked[side, rule]
        if not search.is_done:
            raise Unanswered
        return search.hits[rule]

    def take_searches(self) -> list[Search]:
        """For the questions since the last time."""
        searches = list(self._unsent.values())
        self._unsent = {}
        return searches
