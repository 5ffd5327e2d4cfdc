"""What the sources that read a syntax tree share: deciding which sides of a file have to be parsed at all."""

import functools
from collections.abc import Iterator

from covenant.core.diff import Run
from covenant.core.observation import Change
from covenant.core.text import well_formed, with_lf
from covenant.rules.items import Item, Skip
from covenant.rules.sources.base import Need, SideName, Source
from covenant.rules.subject import Subject
from covenant.syntax.languages import language_of
from covenant.syntax.reach import Reach, Sight
from covenant.syntax.search import Hit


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

    def look(self, subject: Subject) -> list[Item]:
        change = subject.change
        if change is None:
            return []
        language = language_of(change.path)
        if language is None or change.runs() is None:
            raise Skip
        is_absent = change.kind == ("create" if self.side == "pre" else "delete")
        if not self.rules(language) or is_absent or not self._is_needed(subject, change, language):
            return []
        return list(self._found(subject, change, language, self.side))

    def _is_needed(self, subject: Subject, change: Change, language: str) -> bool:
        if subject.only_spares:
            return self.could_move(language, differing_text(change, other_side(self.owing)))
        if change.kind == "create" and not self.could_match(language, text_of(change, "post")):
            return False  # All of its lines differ, so this is the cheaper question.
        if not (runs_of(change, "pre") or runs_of(change, "post")) or not self.is_concerned(language, change):
            return False
        if self.side == self.owing:
            return True
        return next(self._found(subject, change, language, self.owing), None) is not None

    def _found(self, subject: Subject, change: Change, language: str, side: SideName) -> Iterator[Item]:
        text = text_of(change, side)
        if not text or not self.could_match(language, text):
            return iter(())
        texts = [text]
        # For few files, a second run of ast-grep costs more than parsing a side in vain.
        wants_both = subject.only_spares or subject.is_one_of_few
        if wants_both:
            other_text = text_of(change, other_side(side))
            if other_text and self.could_match(language, other_text):
                texts.append(other_text)
        rules = self.rules(language)
        for each in texts:
            for rule in rules:
                subject.questions.ask(language, each, rule)
        hits = [subject.questions.answer(language, text, rule) for rule in rules]
        if side == self.owing and not wants_both and not self._could_differ(change, language, hits):
            return iter(())
        return self.items(change, side, text, hits)

    def _could_differ(self, change: Change, language: str, hits: list[list[Hit]]) -> bool:
        """Old matches that lie far from the change are no reason to parse the other side."""
        sight = self.sight(language)
        if change.kind != "modify" or sight is Sight.FILE:
            return True
        spans = [(hit.start, hit.end) for hit in hits[0]]
        return bool(spans) and _reach_of(change, language, self.owing).takes_in(spans, sight)


@functools.lru_cache(1)  # Files are judged one after the other.
def _reach_of(change: Change, language: str, side: SideName) -> Reach:
    return Reach(language, text_of(change, side), runs_of(change, side), runs_of(change, other_side(side)))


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


def differing_text(change: Change, side: SideName) -> str:
    return "".join([text for _, text in runs_of(change, side)])
