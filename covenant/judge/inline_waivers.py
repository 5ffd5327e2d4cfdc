"""Comments that waive a finding: `pdks: allow RULE -- reason`, on its line or alone on the line above."""

import functools
import re

from msgspec import Struct

from covenant.core.observation import Change, Side
from covenant.core.verdict import names_of

_MARKER = "pdks:"
_COMMENT = re.compile(
    r"(?P<opener>\{?/\*+|//+|<!--|<%#|\{#|\{\{!|#+|--+|;+|%+|\(\*|\{-|^\s*(?:\*|'|\"|!|\.\.|(?i:rem)\b))\s*"
    r"pdks:\s*allow\s+(?P<rules>[^\s,]+(?:\s*,\s*[^\s,]+)*)(?:\s+--(?!>)(?P<reason>.*))?"
)
_CLOSER = re.compile(r"\*/|-->|#\}|%>|\}\}|\*\)|-\}")
_NEAR = 2000  # Characters around the marker that are looked at. A minified line can have millions.


class InlineWaiver(Struct, frozen=True):
    line: int
    text: str
    rules: tuple[str, ...]
    reason: str  # Without one it waives nothing.
    stands_alone: bool

    def names(self, label: str) -> bool:
        return not set(self.rules).isdisjoint(names_of(label))


def waiver_in(text: str, line: int) -> InlineWaiver | None:
    at = text.rfind(_MARKER)
    if at < 0:
        return None
    near = text[max(at - _NEAR, 0) : at + _NEAR]
    found = _COMMENT.search(near)
    if found is None or _is_in_a_string(near, found.start()):
        return None
    rules = tuple(name.strip() for name in found["rules"].split(","))
    reason = _CLOSER.split(found["reason"] or "")[0].strip()
    return InlineWaiver(line, text, rules, reason, stands_alone=not near[: found.start()].strip())


def waivers_in(side: Side) -> list[InlineWaiver]:
    if not isinstance(side, str) or _MARKER not in side:
        return []
    found = (waiver_in(line, number) for number, line in enumerate(side.split("\n"), 1))
    return list(filter(None, found))


def _is_in_a_string(text: str, at: int) -> bool:
    """A quote that is never closed is an apostrophe or a lifetime."""
    strings = re.finditer(r"""(?<!\w)[A-Za-z]{0,2}(["'`])(?:\\.|(?!\1).)*\1""", text)
    return any(string.start() < at < string.end() for string in strings)


class WaiverComments:
    """Those of one changed file."""

    def __init__(self, change: Change | None) -> None:
        self._change = change

    def for_line(self, number: int, text: str, label: str) -> InlineWaiver | None:
        """`text` is the line itself, which is all that an excerpt of a file can show."""
        own = self._by_line.get(number) or waiver_in(text, number)
        if own and own.names(label):
            return own
        above = self._by_line.get(number - 1)
        if above and above.stands_alone and above.names(label):
            return above
        return None

    @functools.cached_property
    def _by_line(self) -> dict[int, InlineWaiver]:
        change = self._change
        if change is None or not change.whole:
            return {}
        waivers = waivers_in(change.sides()[1])
        change.release()
        return {waiver.line: waiver for waiver in waivers}
