"""What happens to a file that is not new, for `immutable`."""

from covenant.core.errors import Failure
from covenant.rules.items import Item, Unjudgeable
from covenant.rules.sources.base import Need, Source
from covenant.rules.subject import Subject


class ExistingSource(Source, frozen=True):
    needs = Need.FILE

    branch: str | None = None  # A file that is not in this branch is still new.

    def look(self, subject: Subject) -> list[Item]:
        change = subject.change
        if change is None or change.kind == "create" or subject.observation.made_this_turn(change.path):
            return []
        try:
            if self.branch and not subject.observation.in_branch(self.branch, change.path):
                return []
        except Failure as failure:
            raise Unjudgeable(failure.code, failure.message) from None
        if change.kind == "delete":
            return [Item("0", "deleted or moved")]
        return [Item("0", "changed")]
