"""Finding the waivers that fit a finding, at a cost that does not grow with their number."""

import time
from collections import Counter

from covenant.core import scopes
from covenant.core.folding import EXACT, LOOSEST, Folding
from covenant.core.patterns import pattern
from covenant.core.text import trim
from covenant.policy.model import Waiver

_FRAGMENT = 4


class WaiverIndex:
    """Each waiver is filed under the rarest fragment of the text that it needs in a path or a line."""

    def __init__(self, waivers: list[Waiver]) -> None:
        self._waivers = waivers
        self._unfiled: list[int] = []
        self._filed: dict[str, list[int]] = {}
        needed = [_fragments(waiver.path_literal) | _fragments(waiver.line_literal) for waiver in waivers]
        frequency = Counter(fragment for fragments in needed for fragment in fragments)
        for number, fragments in enumerate(needed):
            if fragments:
                self._filed.setdefault(min(fragments, key=frequency.__getitem__), []).append(number)
            else:
                self._unfiled.append(number)

    def fitting(self, path: str, line: str, folding: Folding) -> list[Waiver]:
        """In the order of the config."""
        return [waiver for waiver in self._candidates(path, line) if waiver_fits(waiver, path, line, folding)]

    def _candidates(self, path: str, line: str) -> list[Waiver]:
        if len(line) > 20 * len(self._waivers):  # Cutting such a line up takes longer than trying them all.
            return self._waivers
        numbers = list(self._unfiled)
        for fragment in _fragments(path) | _fragments(line):
            numbers += self._filed.get(fragment, ())
        return [self._waivers[number] for number in sorted(numbers)]


def _fragments(text: str) -> set[str]:
    """Only those in ASCII, whose spelling no neighbour changes."""
    text = LOOSEST.fold(text)
    fragments = (text[at : at + _FRAGMENT] for at in range(len(text) - _FRAGMENT + 1))
    return {fragment for fragment in fragments if fragment.isascii()}


def waiver_fits(waiver: Waiver, path: str, line: str, folding: Folding = EXACT) -> bool:
    """The pattern may be written for the line as it stands or as the finding shows it."""
    if not scopes.admits(waiver.scope, path, folding):
        return False
    if waiver.match is None:
        return True
    return pattern(waiver.match).test(line) or pattern(waiver.match).test(trim(line))


def has_expired(waiver: Waiver) -> bool:
    return waiver.expires is not None and waiver.expires < time.strftime("%Y-%m-%d", time.gmtime())
