"""The file that must change together with another, for `changesWith`."""

from covenant.core import scopes
from covenant.rules import placeholders
from covenant.rules.items import Item, Skip
from covenant.rules.sources.base import Need, Source
from covenant.rules.subject import Subject


class MissingPartnerSource(Source, frozen=True):
    """One item, which names the partner, if that has not changed."""

    needs = Need.FILE | Need.CHANGE_SET | Need.OTHER_PATHS

    partner: scopes.Clause
    listed: str

    def look(self, subject: Subject) -> list[Item]:
        observation = subject.observation
        changed, memo, fold = observation.changed_paths, observation.memo, observation.folding.fold
        clause = placeholders.fill(self.partner, subject.name)
        if changed is None or not clause:
            raise Skip
        if ("partner", clause) not in memo:
            if "folded paths" not in memo:
                memo["folded paths"] = [(path, fold(path)) for path in changed]
            literal = fold(placeholders.literal_part(self.partner, subject.name))
            candidates = [path for path, folded in memo["folded paths"] if literal in folded]
            memo["partner", clause] = bool(observation.admitted((clause,), candidates))
        if memo["partner", clause]:
            return []
        return [Item("0", placeholders.spell(self.listed, subject.name))]
