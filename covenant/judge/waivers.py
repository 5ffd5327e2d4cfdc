"""Finding the waivers that fit a finding, at a cost that does not grow with their number."""

import time
from collections import Counter

from covenant.core import scopes
from covenant.core.folding import EXACT, LOOSEST, Folding
from covenant.core.patterns import pattern
from covenant.core.text import trim
from covenant.core.verdict import names_of
from covenant.policy.model import Waiver

_FRAGMENT = 8
# Where one act can fall to either of two rules, a waiver for one holds for the other. None for advice opens a block.
_ALSO_WAIVED_BY = {
    "honest-tests/python": ["skip-in-body"],
    "honest-tests/javascript": ["skip-in-body"],
    "honest-tests/go": ["skip-in-body"],
    "honest-tests/skip-in-body": ["python", "javascript", "go"],
    "honest-tests/conditional-skip": ["python", "javascript", "go", "java", "skip-in-body"],
    "honest-tests/empty-test": ["assertions"],
    "honest-tests/lost-test": ["assertions"],
    "honest-checks/ignored-status": ["cannot-fail"],
}


def names_in_waivers(label: str) -> list[str]:
    """What a waiver in a config can name to accept this rule's findings."""
    _, pack = names_of(label)
    return [label, pack, *(f"{pack}/{other}" for other in _ALSO_WAIVED_BY.get(label, []))]


class WaiverIndex:
    """Each waiver is filed under the rarest fragments of the texts that it needs in a path or a line."""

    def __init__(self, waivers: list[Waiver]) -> None:
        self._waivers = waivers
        self._unfiled: list[int] = []
        self._filed: dict[str, list[int]] = {}
        frequency: Counter[str] = Counter()
        for waiver in waivers:
            frequency.update({each for texts in waiver.required for text in texts for each in _fragments(text)})
        for number, waiver in enumerate(waivers):
            keys = _rarest_keys(waiver, frequency)
            for key in keys:
                self._filed.setdefault(key, []).append(number)
            if not keys:
                self._unfiled.append(number)
        self._lengths = set(map(len, self._filed))

    def fitting(self, path: str, line: str, folding: Folding) -> list[Waiver]:
        """In the order of the config."""
        return [waiver for waiver in self._candidates(path, line) if waiver_fits(waiver, path, line, folding)]

    def _candidates(self, path: str, line: str) -> list[Waiver]:
        if len(line) > 20 * len(self._waivers):  # Cutting such a line up takes longer than trying them all.
            return self._waivers
        numbers = set(self._unfiled)
        text = f"{path}\n{line}".lower()
        for length in self._lengths:
            for fragment in self._filed.keys() & _cut(text, length):
                numbers.update(self._filed[fragment])
        return [self._waivers[number] for number in sorted(numbers)]


def _rarest_keys(waiver: Waiver, frequency: Counter[str]) -> list[str]:
    """Fragments of which the path or the line must hold one."""

    def commonness(fragment: str) -> tuple[int, int]:
        return frequency[fragment], -len(fragment)

    options = []
    for texts in waiver.required:
        keys = [min(_fragments(text), key=commonness, default="") for text in texts]
        if all(keys):
            options.append(keys)
    return min(options, key=lambda keys: max(map(commonness, keys)), default=[])


def _fragments(text: str) -> set[str]:
    """Only those in ASCII, whose spelling no neighbour changes. `?` stands in for a path's bad byte."""
    text = LOOSEST.fold(text)
    return {each for each in _cut(text, min(len(text), _FRAGMENT)) if each.isascii() and "?" not in each}


def _cut(text: str, length: int) -> set[str]:
    return {text[at : at + length] for at in range(len(text) - length + 1)}


def waiver_fits(waiver: Waiver, path: str, line: str, folding: Folding = EXACT) -> bool:
    """The pattern may be written for the line as it stands or as the finding shows it."""
    if not scopes.admits(waiver.scope, path, folding):
        return False
    if waiver.match is None:
        return True
    return pattern(waiver.match).test(line) or pattern(waiver.match).test(trim(line))


def has_expired(waiver: Waiver) -> bool:
    return waiver.expires is not None and waiver.expires < time.strftime("%Y-%m-%d", time.gmtime())
