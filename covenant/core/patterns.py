"""ECMAScript patterns. The only place that knows regress's byte offsets and its refusal of lone surrogates."""

import functools
import re
from collections.abc import Iterable, Iterator

import re2
import regress
from msgspec import Struct

from covenant.core.text import well_formed

# The engine compiles alternatives recursively, and overflows its stack at several times this many.
MAX_ALTERNATIVES = 10_000
_PROPERTY = re.compile(r"(?<!\\)(?:\\\\)*\\[pP]\{\^?[A-Za-z]")
_ABOVE_FFFF = {
    r"[\uD800-\uDBFF][\uDC00-\uDFFF]": "[\U00010000-\U0010ffff]",
    r"\uD800-\uDFFF": "\U00010000-\U0010ffff",
    r"-\uFFFF": "-\U0010ffff",
}


class PatternMatch(Struct, frozen=True):
    offset: int  # In characters.
    text: str
    group: str | None  # Group 1, or the one that was asked for by name, if it took part.


class Pattern:
    """Raises ValueError if the source does not compile."""

    def __init__(self, source: str, flags: str = "") -> None:
        if source.count("|") > MAX_ALTERNATIVES:
            raise ValueError(f"it has more than the limit of {MAX_ALTERNATIVES:,} alternatives")
        if _PROPERTY.search(source):
            flags += "u"  # Without it, `\p{L}` is the text "p{L}".
        try:
            self._regex = regress.Regex(_by_code_point(well_formed(source)), flags)
        except regress.RegressError as error:
            raise ValueError(str(error)) from None

    def test(self, text: str) -> bool:
        try:
            return self._regex.find(text) is not None
        except UnicodeEncodeError:
            return self._regex.find(well_formed(text)) is not None

    def first(self, text: str) -> PatternMatch | None:
        text = well_formed(text)
        match = self._regex.find(text)
        if match is None:
            return None
        return next(_describe([match], text))

    def all(self, text: str, group_name: str = "") -> Iterator[PatternMatch]:
        text = well_formed(text)
        matches = list(self._regex.find_iter(text) or ())
        if matches:
            yield from _describe(matches, text, group_name)


class Screen(Struct, frozen=True, array_like=True):
    """Plain strings, of which every match of some pattern holds one. Searching for them first is far quicker."""

    source: str
    ignore_case: bool = False
    whole_file: bool = False  # For a rule: it is tried on both sides of the file, and not on the lines that differ.
    word: str = ""  # For a rule: a side of the file has to hold this too.

    def compiled(self) -> Pattern:
        return pattern(self.source, "i" if self.ignore_case else "")


def _by_code_point(source: str) -> str:
    """JavaScript sees a character above U+FFFF as two halves, and the engine as one. These idioms mean to match it."""
    for idiom, meaning in _ABOVE_FFFF.items():
        source = source.replace(idiom, meaning).replace(idiom.lower(), meaning)
    return source


def _describe(matches: Iterable[regress.Match], text: str, group_name: str = "") -> Iterator[PatternMatch]:
    data = text.encode()
    byte = character = 0
    for match in matches:
        span = match.range()
        character += len(data[byte : span.start].decode())
        byte = span.start
        group = match.named_group(group_name) if group_name else match.group(1)
        group_text = None if group is None else data[group].decode()
        yield PatternMatch(character, data[span].decode(), group_text)


@functools.cache
def pattern(source: str, flags: str = "") -> Pattern:
    """The compiled pattern, built on first use."""
    return Pattern(source, flags)


def holds(text: str, literal: str) -> bool:
    """As `in`, and on a long text ten times as quick."""
    return _plain(literal).test(text)


@functools.cache
def _plain(literal: str) -> Pattern:
    return Pattern(escape(literal))


def byte_finder(source: str, *, ignore_case: bool = False) -> re.Pattern[bytes]:
    """For a pattern of our own with very many alternatives. RE2 needs no longer for a hundred than for one."""
    options = re2.Options()
    options.case_sensitive = not ignore_case
    options.encoding = re2.Options.Encoding.LATIN1
    options.log_errors = False  # It would tell standard error whenever it changes to a slower method.
    finder: re.Pattern[bytes] = re2.compile(source.encode(), options)
    return finder


def escape(text: str) -> str:
    return re.sub(r"[\\^$.*+?()\[\]{}|]", r"\\\g<0>", text)
