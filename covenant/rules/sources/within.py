"""The matches of a text pattern that lie in code, in comments or in strings."""

import bisect
import functools
import json
from collections.abc import Iterator
from typing import Literal

from covenant.core import watchdog
from covenant.core.observation import Change
from covenant.core.patterns import Screen, escape, pattern
from covenant.core.text import trim
from covenant.rules.items import Blank, Item, Place, Skip
from covenant.rules.lines import LineCursor
from covenant.rules.names import GROUP, is_covered, names_in
from covenant.rules.sources.base import SideName
from covenant.rules.sources.parsed import ParsedSource, differing_text, runs_of
from covenant.syntax.languages import GRAMMARS
from covenant.syntax.reach import is_self_contained
from covenant.syntax.search import SUPPRESSION, Hit

Region = Literal["code", "comments", "strings"]
_REGIONS: tuple[Region, ...] = ("comments", "strings", "code")
_MATCHES_PER_TICK = 256
_TELLING_CHARACTERS = 6


class ListingMatch(Item, frozen=True, kw_only=True):
    """A match with a list of names, where an empty list stands for all. An edit may only narrow it."""

    names: list[str]

    def resembles(self, other: Item) -> bool:
        assert isinstance(other, ListingMatch)
        if not other.names or "all" in other.names:
            return True
        return bool(self.names) and all(is_covered(name, other.names) for name in self.names)


class WithinSource(ParsedSource, frozen=True, kw_only=True):
    """The pattern sees each line as it would without `within`. A match lies where its first visible character does."""

    re: str
    region: Region
    screen: Screen | None = None  # Every match holds this.
    nodes: str = ""  # A regex of ast-grep's, which every comment or string has in which a match starts.

    @property
    def _spans_lines(self) -> bool:
        return self.re.startswith("(?m:")

    def rules(self, language: str) -> list[str]:
        """One for each of `_REGIONS`, as far as it is needed."""
        grammar = GRAMMARS[language]
        if not grammar.comments:
            raise Skip
        kinds = [grammar.comments]
        if self.region != "comments":
            kinds += filter(None, [grammar.strings, grammar.interpolations])
        nodes = "" if language == "php" else self.nodes  # Its HTML is parsed as blank strings.
        return [_rule_for(each, nodes) for each in kinds]

    def could_match(self, language: str, text: str) -> bool:
        return any(pattern(self.re).test(passage) for _, passage in watchdog.ticking(self._passages(text)))

    def could_move(self, language: str, lines: str) -> bool:
        return self.screen is None or self.screen.compiled().test(lines)

    def is_concerned(self, language: str, change: Change) -> bool:
        if self._spans_lines or self.could_move(language, differing_text(change, self.owing)):
            return True
        runs = runs_of(change, "pre") + runs_of(change, "post")
        return not all(is_self_contained(language, lines) for _, lines in runs)

    def items(self, change: Change, side: SideName, text: str, hits: list[list[Hit]]) -> Iterator[Item]:
        starts, regions = _boundaries(hits)
        cursor = LineCursor(text)
        file = place = Place(change.path, removed=side == "pre")
        line = ""
        for offset, match, listed in self._matches(text):
            indentation = len(match) - len(match.lstrip()) if match.strip() else 0
            if regions[bisect.bisect_right(starts, offset + indentation) - 1] != self.region:
                continue
            is_first_on_line = cursor.move_to(offset)
            if is_first_on_line:
                place = file.below(cursor.number, cursor.line)
                line = trim(cursor.line)
            if self.owing == "pre":
                if is_first_on_line:
                    yield Item("", line, place)
            elif trim(match):
                yield ListingMatch(trim(match), line, place, names=names_in(listed))
            else:
                yield Blank("", line, place, match=match)

    def _matches(self, text: str) -> Iterator[tuple[int, str, str]]:
        regex = pattern(self.re)
        number = 0
        for start, passage in self._passages(text):
            for match in regex.all(passage, GROUP):
                number += 1
                if number % _MATCHES_PER_TICK == 0:
                    watchdog.tick()
                yield start + match.offset, match.text, match.group or ""

    def _passages(self, text: str) -> Iterator[tuple[int, str]]:
        """What the pattern is tried on, each with its offset."""
        if self._spans_lines:
            yield 0, text
            return
        finder = self.screen.compiled() if self.screen else pattern(r"^(?=[^])", "m")
        cursor = LineCursor(text)
        for found in finder.all(text):
            if cursor.move_to(found.offset):
                yield cursor.start, cursor.line


def node_filter(openings: list[str]) -> str:
    """For matches that start with one of these. Listing every string of a minified line takes quadratic time."""
    if not openings:
        return ""
    choices = [SUPPRESSION]  # ast-grep is shown that in another spelling.
    for opening in openings:
        start = opening[:_TELLING_CHARACTERS]
        choices.append(escape(start))
        choices += [f"{escape(start[:length])}$" for length in range(1, len(start))]  # The match leaves the node.
    return f"(?i){'|'.join(dict.fromkeys(choices))}"


@functools.cache
def _rule_for(kinds: str, regex: str) -> str:
    rule = {"kind": ", ".join(kinds.split())}
    if regex:
        rule["regex"] = regex
    return json.dumps({"rule": rule})


def _boundaries(hits: list[list[Hit]]) -> tuple[list[int], list[Region]]:
    """Where each region starts, and what it is. Nodes nest, and the innermost one decides."""
    edges: list[tuple[int, bool, int, Region]] = []
    for region, nodes in zip(_REGIONS, hits, strict=False):
        for node in nodes:
            if node.start < node.end:
                edges += [(node.start, True, -node.end, region), (node.end, False, 0, region)]
    enclosing: list[Region] = ["code"]
    starts, regions = [0], enclosing[:]
    for offset, opens, _, region in sorted(edges):
        if opens:
            enclosing.append(region)
        else:
            enclosing.pop()
        starts.append(offset)
        regions.append(enclosing[-1])
    return starts, regions
