"""ECMAScript patterns. The only place that knows regress's byte offsets and its refusal of lone surrogates."""

from __future__ import annotations

import re

from regress import Regex, RegressError

from covenant.core.text import well_formed

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    from regress import Match

# The engine compiles alternatives recursively, and overflows its stack at several times this many.
MAX_ALTERNATIVES = 10_000
_PROPERTY = re.compile(r"(?<!\\)(?:\\\\)*\\[pP]\{\^?[A-Za-z]")
_ABOVE_FFFF = {
    r"[\uD800-\uDBFF][\uDC00-\uDFFF]": "[\U00010000-\U0010ffff]",
    r"\uD800-\uDFFF": "\U00010000-\U0010ffff",
    r"-\uFFFF": "-\U0010ffff",
}


class Pattern:
    """Raises ValueError if the source does not compile."""

    __slots__ = ("_regex",)

    def __init__(self, source: str, flags: str = "") -> None:
        if source.count("|") > MAX_ALTERNATIVES:
            raise ValueError(f"it has more than the limit of {MAX_ALTERNATIVES:,} alternatives")
        if _PROPERTY.search(source):
            flags += "u"  # Without it, `\p{L}` is the text "p{L}".
        try:
            self._regex = Regex(_by_code_point(well_formed(source)), flags)
        except RegressError as error:
            raise ValueError(str(error)) from None

    def test(self, text: str) -> bool:
        try:
            return self._regex.find(text) is not None
        except UnicodeEncodeError:
            return self._regex.find(well_formed(text)) is not None

    def first(self, text: str) -> tuple[int, str, str | None] | None:
        """The first match: its offset in characters, its text, and group 1 if that took part."""
        text = well_formed(text)
        match = self._regex.find(text)
        return next(_describe([match], text)) if match else None

    def all(self, text: str) -> Iterator[tuple[int, str, str | None]]:
        text = well_formed(text)
        return _describe(list(self._regex.find_iter(text) or ()), text)


def _by_code_point(source: str) -> str:
    """JavaScript sees a character above U+FFFF as two halves, and the engine as one. These idioms mean to match it."""
    for idiom, meaning in _ABOVE_FFFF.items() if "\\u" in source else ():
        source = source.replace(idiom, meaning).replace(idiom.lower(), meaning)
    return source


def _describe(matches: list[Match], text: str) -> Iterator[tuple[int, str, str | None]]:
    data = text.encode() if matches else b""
    byte = character = 0
    for match in matches:
        span, group = match.range(), match.group(1)
        character += len(data[byte : span.start].decode())
        byte = span.start
        yield character, data[span].decode(), None if group is None else data[group].decode()


_compiled: dict[tuple[str, str], Pattern] = {}


def pattern(source: str, flags: str = "") -> Pattern:
    """The compiled pattern, built on first use."""
    found = _compiled.get((source, flags))
    if found is None:
        found = _compiled[source, flags] = Pattern(source, flags)
    return found


def escape(text: str) -> str:
    return "".join(f"\\{char}" if char in "\\^$.*+?()[]{}|" else char for char in text)
