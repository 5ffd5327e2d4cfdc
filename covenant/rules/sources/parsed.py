"""What the sources that read a syntax tree share: deciding which sides of a file have to be parsed at all."""

import functools
from collections.abc import Iterator

from covenant.core.diff import Run
from covenant.core.observation import Change
from covenant.core.text import well_formed, with_lf
from covenant.rules.hunks import Hunks
from covenant.rules.items import Item, Skip
from covenant.rules.sources.base import Need, SideName, Source
from covenant.rules.subject import Subject
from covenant.syntax.languages import language_of
from covenant.syntax.reach import Reach, Sight
from covenant.syntax.search import Hit

# Up to this many files, as in an agent's edit, a second run of ast-grep costs more than parsing a side in vain.
_FEW_FILES = 4


class ParsedSource(Source, frozen=True, kw_only=True):
    """One side of a `covered` relation. Its `look` raises Unanswered until the subject's file is parsed."""

    needs = Need.FILE | Need.TEXT | Need.SYNTAX

    side: SideName
    owing: SideName  # The side whose items must be covered: `post` for what is forbidden, `pre` for what is kept.

    def rules(self, language: str) -> list[str]:
        """What to ask ast-grep. Raises Skip for a language that the rule cannot read."""
        raise NotImplementedError

    def could_match(self, language: str, text: str) -> bool:
        raise NotImplementedError

    def could_move(self, language: str, lines: str) -> bool:
        """Whether these lines could be part of a match."""
        raise NotImplementedError

    def is_concerned(self, language: str, change: Change) -> bool:
        return True

    def sight(self, language: str) -> Sight:
        return Sight.FILE

    def items(self, change: Change, side: SideName, text: str, hits: list[list[Hit]]) -> Iterator[Item]:
        """`hits` has a list for each of `rules`."""
        raise NotImplementedError

    def has_items(self, change: Change, side: SideName, hits: list[list[Hit]]) -> bool:
        return next(self.items(change, side, text_of(change, side), hits), None) is not None

    def look(self, subject: Subject) -> list[Item]:
        change = subject.change
        if change is None:
            return []
        language = language_of(change.path)
        if language is None or change.runs() is None:
            raise Skip
        is_absent = change.kind == ("create" if self.side == "pre" else "delete")
        rules = self.rules(language)
        if not rules or is_absent or not self._is_at_stake(subject, change, language):
            return []

        # Without an item on the first side, the second does not matter.
        first = other_side(self.owing) if subject.only_spares else self.owing
        is_few = len(subject.observation.changes) <= _FEW_FILES
        if not self._ask(subject, change, language, first):
            return []
        if is_few:
            self._ask(subject, change, language, other_side(first))
        hits = {first: [subject.questions.answer(first, rule) for rule in rules]}
        if not (is_few or self._could_differ(subject, change, language, first, hits[first])):
            return []
        if not self.has_items(change, first, hits[first]):
            return []
        if self._ask(subject, change, language, other_side(first)):
            hits[other_side(first)] = [subject.questions.answer(other_side(first), rule) for rule in rules]
        if self.side not in hits:
            return []
        items = self.items(change, self.side, text_of(change, self.side), hits[self.side])
        # Equal items cancel in order. Those on changed lines come last, so that they are the ones reported.
        hunks = hunks_of(change, self.side)
        return sorted(items, key=lambda item: hunks.differs(item.lines()[0]))

    def _is_at_stake(self, subject: Subject, change: Change, language: str) -> bool:
        if subject.is_only_moved:
            return False
        if subject.only_spares:
            return self.could_move(language, differing_text(change, other_side(self.owing)))
        if change.kind == "create" and not self.could_match(language, text_of(change, "post")):
            return False  # All of its lines differ, so this is the cheaper question.
        return bool(runs_of(change, "pre") or runs_of(change, "post")) and self.is_concerned(language, change)

    def _ask(self, subject: Subject, change: Change, language: str, side: SideName) -> bool:
        """Whether that side can have a match, and so has been asked about."""
        rules = [rule for rule in self.rules(language) if not subject.questions.has(side, rule)]
        if not rules:
            return True
        text = text_of(change, side)
        if not text or not self.could_match(language, text):
            return False
        for rule in rules:
            subject.questions.ask(side, language, text, rule)
        return True

    def _could_differ(
        self, subject: Subject, change: Change, language: str, side: SideName, hits: list[list[Hit]]
    ) -> bool:
        """Matches that lie far from the change are on both sides."""
        sight = self.sight(language)
        if change.kind != "modify" or sight is Sight.FILE:
            return True
        if (Reach, side) not in subject.memo:
            runs = runs_of(change, side), runs_of(change, other_side(side))
            subject.memo[Reach, side] = Reach(language, text_of(change, side), *runs)
        reach: Reach = subject.memo[Reach, side]
        spans = [(hit.start, hit.end) for hit in hits[0]]
        return bool(spans) and reach.takes_in(spans, sight)


def other_side(side: SideName) -> SideName:
    return "post" if side == "pre" else "pre"


@functools.lru_cache(2)  # Each rule asks for the sides of the same file.
def text_of(change: Change, side: SideName) -> str:
    """As it is parsed: some grammars would make a carriage return part of a comment."""
    pre, post = change.sides()
    text = pre if side == "pre" else post
    if not isinstance(text, str):
        return ""
    return well_formed(with_lf(text))


def runs_of(change: Change, side: SideName) -> list[Run]:
    removed, added = change.runs() or ([], [])
    return removed if side == "pre" else added


@functools.lru_cache(2)  # Each rule asks for those of the same file.
def hunks_of(change: Change, side: SideName) -> Hunks:
    return Hunks(runs_of(change, side))


def differing_text(change: Change, side: SideName) -> str:
    return "".join([text for _, text in runs_of(change, side)])
