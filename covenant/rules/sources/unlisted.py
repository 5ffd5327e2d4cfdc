"""The names that a change takes off a list."""

from collections.abc import Iterator

from covenant.core.observation import Change, Side
from covenant.core.patterns import pattern
from covenant.core.text import trim
from covenant.rules.items import Item, Place, Skip
from covenant.rules.lines import LineCursor
from covenant.rules.names import GROUP, is_covered, names_in
from covenant.rules.sources.base import Need, Source
from covenant.rules.sources.parsed import differing_text
from covenant.rules.subject import Subject


class UnlistedSource(Source, frozen=True):
    """A name may move to any list that the pattern finds, also in another file."""

    needs = Need.FILE | Need.TEXT

    re: str

    def look(self, subject: Subject) -> list[Item]:
        change = subject.change
        if change is None:
            return []
        if change.runs() is None:
            raise Skip
        pre, post = change.sides()
        if not isinstance(pre, str) or change.kind == "delete":
            return []
        kept = self._all_names(post)
        cursor = LineCursor(pre)
        items = []
        for offset, names in self._lists(pre):
            gone = _not_among(names, kept)
            if gone:
                gone = _not_among(gone, self._written_anywhere(subject, change))
            if gone:
                cursor.move_to(offset)
                place = Place(change.path, removed=True).below(cursor.number, cursor.line)
                items.append(Item(", ".join(gone), trim(cursor.line), place))
        return items

    def _lists(self, text: str) -> Iterator[tuple[int, list[str]]]:
        for match in pattern(self.re, "m").all(text, GROUP):
            yield match.offset, names_in(match.group or "")

    def _all_names(self, text: Side) -> set[str]:
        if not isinstance(text, str):
            return set()
        return {name for _, names in self._lists(text) for name in names}

    def _written_anywhere(self, subject: Subject, own: Change) -> set[str]:
        memo = subject.observation.memo
        if self not in memo:
            names = set()
            for change in subject.observation.changes:
                names |= self._all_names(differing_text(change, "post"))
                if change is not own:
                    change.release()
            memo[self] = names
        written: set[str] = memo[self]
        return written


def _not_among(names: list[str], listed: set[str]) -> list[str]:
    return [name for name in names if not is_covered(name, listed)]
