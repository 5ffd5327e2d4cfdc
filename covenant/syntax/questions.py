"""Gathering what many rules want to know of a file, so that each of its sides is parsed once."""

from covenant.syntax.search import Hit, Search


class Unanswered(Exception):
    """The question is noted. Carry out the searches, and ask again."""


class Questions:
    def __init__(self, searches: dict[tuple[str, str], Search]) -> None:
        """`searches` are the file's earlier ones, by side and rule. It gains the new ones."""
        self._searches = searches
        self._own: set[Search] = set()
        self._unsent: dict[str, Search] = {}

    def has(self, side: str, rule: str) -> bool:
        """Another's search counts only if it is done, since an error may have ended it."""
        search = self._searches.get((side, rule))
        return search is not None and (search.is_done or search in self._own)

    def ask(self, side: str, language: str, text: str, rule: str) -> None:
        if side not in self._unsent:
            self._unsent[side] = Search(language, text)
            self._own.add(self._unsent[side])
        search = self._searches[side, rule] = self._unsent[side]
        search.hits[rule] = []

    def answer(self, side: str, rule: str) -> list[Hit]:
        search = self._searches[side, rule]
        if not search.is_done:
            raise Unanswered
        return search.hits[rule]

    def take_searches(self) -> list[Search]:
        """For the questions since the last time."""
        searches = list(self._unsent.values())
        self._unsent = {}
        return searches
