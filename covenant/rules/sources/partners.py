"""The file that must change together with another, for a `changesWith` that has placeholders."""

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
        changed, memo = subject.observation.changed_paths, subject.observation.memo
        clause = placeholders.fill(self.partner, subject.name)
        if changed is None or not clause:
            raise Skip
        if ("partner", clause) not in memo:
            literal = placeholders.literal_part(self.partner, subject.name)
            memo["partner", clause] = bool(scopes.admitted((clause,), [path for path in changed if literal in path]))
        if memo["partner", clause]:
            return []
        return [Item("0", placeholders.spell(self.listed, subject.name))]
