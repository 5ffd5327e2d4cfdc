"""The matches of an ast-grep rule, for `forbidCode` and `keepCode`."""

import functools
import re
from collections import Counter
from collections.abc import Hashable, Iterator

from msgspec import Struct
from msgspec.structs import asdict

from covenant.core import watchdog
from covenant.core.files import digest
from covenant.core.observation import Change
from covenant.core.patterns import holds, pattern
from covenant.core.text import trim
from covenant.rules.hunks import Gains
from covenant.rules.items import Item, Place, Skip
from covenant.rules.lines import LineCursor
from covenant.rules.namesakes import Namesakes
from covenant.rules.sources.base import SideName
from covenant.rules.sources.parsed import ParsedSource, differing_text, hunks_of, other_side, runs_of, text_of
from covenant.rules.words import words_of
from covenant.syntax.languages import language_of
from covenant.syntax.reach import Sight
from covenant.syntax.search import Hit

_SHOWN_CHARACTERS = 1000
_HITS_PER_TICK = 256
_RENAMED_SHARE = 1 / 3
_MERGED_SHARE = 3 / 4
_FEW_WORDS = 15
_QUOTES = "\"'`"
# What a formatter adds or takes away: white space, continued lines, brackets for wrapping, last commas, quotes.
_LAYOUT = re.compile(r"""[\s\\();"'`]+|,(?=\s*[])}>])""")


class CodeQuery(Struct, frozen=True, omit_defaults=True):
    """One ast-grep rule, for the languages that read it alike."""

    languages: tuple[str, ...]
    rule: str
    literals: tuple[tuple[str, ...], ...] = ()  # A text with a match holds one string of each group.
    added: str | None = None  # If either is given, a line that the change adds or removes must match.
    removed: str | None = None
    file: str | None = None  # A side that lacks this is not searched.
    twice: str | None = None  # If given, an added line must have a match of this that the file then holds twice.
    near: str | None = None  # If given, a match is reported only if more lines around it now have this.
    has_content: bool = False  # A match is a name, and its message the thing that it names.
    sight: Sight = Sight.FILE


class CodeMatch(Item, frozen=True, kw_only=True):
    """Valued by its first line. Its key says where it stands, so that one of the same key is this match edited."""

    code: str
    fingerprint: str
    beginning: str  # All of its lines, unless it is too long to show.
    is_far: bool = False

    def is_spelled_by(self, words: set[str]) -> bool:
        if len(self.beginning) > _SHOWN_CHARACTERS:
            return False
        own = words_of(self.beginning)
        if len(own) > _FEW_WORDS:  # So long a match rarely moves with no detail changed.
            return len(own & words) > len(own) * _MERGED_SHARE
        return bool(own) and own <= words

    def is_excused(self) -> bool:
        return self.is_far

    def shown_key(self) -> str:
        return self.code

    def sameness(self) -> Hashable:
        return self.fingerprint

    def trace(self) -> str:
        return self.beginning

    def particulars(self) -> str:
        return self.fingerprint


class NameMatch(CodeMatch, frozen=True, kw_only=True):
    """The name of something, such as a test. Under a new name, the thing is known by its words."""

    words: frozenset[str]
    telling_words: frozenset[str]  # Those that most of its neighbours lack.
    length: int  # The lines of the thing, below its first.

    def lines(self) -> tuple[int, int]:
        first, _ = super().lines()
        return first, first + self.length

    def is_spelled_by(self, words: set[str]) -> bool:
        own = words_of(" ".join(self.telling_words or self.words))
        return len(own & words) > len(own) * _MERGED_SHARE

    def resembles(self, other: Item) -> bool:
        assert isinstance(other, NameMatch) and self.place and other.place
        if self.place.path != other.place.path:  # The file is already known to be renamed or split.
            return True
        shorter, longer = sorted((self.code.strip(_QUOTES), other.code.strip(_QUOTES)), key=len)
        if shorter in longer or not self.telling_words:
            return True
        return len(self.telling_words & other.words) > len(self.telling_words) * _RENAMED_SHARE


class CodeSource(ParsedSource, frozen=True, kw_only=True, dict=True):
    queries: tuple[CodeQuery, ...]
    languages: tuple[str, ...]  # All of its scope. In one that has no query, the rule can have no match.

    @functools.cached_property
    def _by_language(self) -> dict[str, CodeQuery]:
        return {language: query for query in self.queries for language in query.languages}

    def rules(self, language: str) -> list[str]:
        if language not in self.languages:
            raise Skip
        query = self._by_language.get(language)
        return [query.rule] if query else []

    def could_match(self, language: str, text: str) -> bool:
        query = self._by_language[language]
        if not all(any(holds(text, literal) for literal in group) for group in query.literals):
            return False
        return query.file is None or pattern(query.file, "m").test(text)

    def could_move(self, language: str, lines: str) -> bool:
        groups = self._by_language[language].literals
        if not groups:
            return bool(lines)
        return any(literal in lines for group in groups for literal in group)

    def is_concerned(self, language: str, change: Change) -> bool:
        query = self._by_language[language]
        if query.twice and not _adds_a_repeat(query.twice, change):
            return False
        if not (query.added or query.removed):
            return True
        return _has_run_with(query.added, change, "post") or _has_run_with(query.removed, change, "pre")

    def sight(self, language: str) -> Sight:
        query = self._by_language[language]
        return Sight.FILE if query.file else query.sight  # That line can be anywhere.

    def has_items(self, change: Change, side: SideName, hits: list[list[Hit]]) -> bool:
        return bool(hits[0])

    def items(self, change: Change, side: SideName, text: str, hits: list[list[Hit]]) -> Iterator[Item]:
        query = self._by_language[language_of(change.path) or ""]
        has_content = query.has_content
        gains = None
        if query.near and side == self.owing:
            gains = Gains(
                query.near, runs_of(change, side), runs_of(change, other_side(side)), _lines_of(text, hits[0])
            )
        contents = [_words_after(text[hit.start : hit.end], hit.message) for hit in hits[0] if has_content]
        common_words = _held_by_most(contents)
        namesakes = Namesakes(text, text_of(change, other_side(side)))
        hunks = hunks_of(change, side)
        cursor = LineCursor(text)
        file = place = Place(change.path, removed=side == "pre")
        line = ""
        for number, hit in enumerate(hits[0]):
            if number % _HITS_PER_TICK == 0:
                watchdog.tick()
            if cursor.move_to(hit.start):
                place = file.below(cursor.number, cursor.line)
                line = trim(cursor.line)
            code = text[hit.start : hit.end]
            shown = code[:_SHOWN_CHARACTERS].partition("\n")[0]
            owner = "" if has_content else hit.message
            key = ""  # What is kept is counted, by owner if it has one, and may move to another.
            if owner and namesakes.is_on_both_sides(owner):
                blocks = namesakes.blocks(owner, hit.start) if self.owing == "post" else ""
                owner = owner.strip(_QUOTES) + blocks
                key = f"of {owner}"
            elif self.owing == "post":
                key = hunks.position(cursor.number + 1)
            bound_to = owner if self.owing == "post" else ""
            fingerprint = digest(_LAYOUT.sub("", f"{bound_to}\0{code}"))
            last_line = cursor.number + 1 + code.count("\n")
            is_far = gains is not None and not gains.has_more_near(cursor.number + 1, last_line)
            beginning = code[: _SHOWN_CHARACTERS + 1]
            match = CodeMatch(key, line, place, code=shown, fingerprint=fingerprint, beginning=beginning, is_far=is_far)
            if has_content:
                words = contents[number]
                length = hit.message.count("\n")
                yield NameMatch(**asdict(match), words=words, telling_words=words - common_words, length=length)
            else:
                yield match


def _has_run_with(source: str | None, change: Change, side: SideName) -> bool:
    """A pattern may look at the lines around a match, so it sees only those that really are its neighbours."""
    if source is None:
        return False
    regex = pattern(source, "m")
    return any(regex.test(text) for _, text in runs_of(change, side))


def _adds_a_repeat(source: str, change: Change) -> bool:
    regex = pattern(source, "m")
    added = {match.text for match in regex.all(differing_text(change, "post"))}
    if not added:
        return False
    counts = Counter(match.text for match in regex.all(text_of(change, "post")))
    return any(counts[text] > 1 for text in added)


def _words_after(name: str, content: str) -> frozenset[str]:
    return frozenset(re.findall(r"\w+", content.split(name, 1)[-1]))


def _held_by_most(contents: list[frozenset[str]]) -> set[str]:
    holders = Counter(word for words in contents for word in words)
    return {word for word, count in holders.items() if count > max(len(contents) / 2, 1)}


def _lines_of(text: str, hits: list[Hit]) -> set[int]:
    cursor = LineCursor(text)
    numbers: set[int] = set()
    for hit in hits:
        cursor.move_to(hit.start)
        first = cursor.number + 1
        numbers.update(range(first, first + text.count("\n", hit.start, hit.end) + 1))
    return numbers
