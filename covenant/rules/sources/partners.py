"""The file that must change together with another, for `changesWith`."""

from covenant.core import scopes
from covenant.core.folding import Folding
from covenant.rules import placeholders
from covenant.rules.items import Item, Skip
from covenant.rules.sources.base import Need, Source
from covenant.rules.subject import Subject

_PIECE = 3  # Characters.


class MissingPartnerSource(Source, frozen=True):
    """One item, which names the partner, if that has not changed."""

    needs = Need.FILE | Need.CHANGE_SET | Need.OTHER_PATHS

    partner: scopes.Clause
    listed: str

    def look(self, subject: Subject) -> list[Item]:
        observation = subject.observation
        changed, memo = observation.changed_paths, observation.memo
        clause = placeholders.fill(self.partner, subject.name)
        if changed is None or not clause:
            raise Skip
        if ("partner", clause) not in memo:
            if _PathIndex not in memo:
                memo[_PathIndex] = _PathIndex(changed, observation.folding)
            candidates = memo[_PathIndex].holding(placeholders.literal_part(self.partner, subject.name))
            memo["partner", clause] = bool(observation.admitted((clause,), candidates))
        if memo["partner", clause]:
            return []
        return [Item("0", placeholders.spell(self.listed, subject.name))]


class _PathIndex:
    """Paths by the short pieces that they hold, so that each changed file need not look at all the others."""

    def __init__(self, paths: list[str], folding: Folding) -> None:
        self._fold = folding.fold
        self._folded = {path: folding.fold(path) for path in paths}
        self._holders: dict[str, list[str]] = {}
        for path, folded in self._folded.items():
            for piece in _pieces(folded):
                self._holders.setdefault(piece, []).append(path)

    def holding(self, text: str) -> list[str]:
        text = self._fold(text)
        holders = [self._holders.get(piece, []) for piece in _pieces(text)]
        fewest = min(holders, key=len) if holders else list(self._folded)
        return [path for path in fewest if text in self._folded[path]]


def _pieces(text: str) -> set[str]:
    return {text[start : start + _PIECE] for start in range(len(text) - _PIECE + 1)}
