"""Why no test receipt covers a scope, for `requireReceipt`."""

from covenant.core.scopes import Scope
from covenant.rules.items import Item, Skip
from covenant.rules.sources.base import Need, Source
from covenant.rules.subject import Subject


class UntestedSource(Source, frozen=True):
    needs = Need.CHANGE_SET | Need.RECEIPT

    language: str
    command: str
    scope: Scope

    def look(self, subject: Subject) -> list[Item]:
        reasons = subject.observation.untested(self.language, self.command, self.scope)
        if reasons is None:
            raise Skip
        return [Item("0", reason) for reason in reasons]
