"""The syntax errors and schema violations that a data file gains, for `schema`."""

from covenant.core.scopes import Scope
from covenant.rules.items import Item, Skip
from covenant.rules.sources.base import Need, Source
from covenant.rules.subject import Subject


class MisfitsSource(Source, frozen=True):
    needs = Need.FILE | Need.TEXT

    schema: object  # The schema itself, or its path.
    scope: Scope

    def look(self, subject: Subject) -> list[Item]:
        change = subject.change
        if change is None or change.kind == "delete" or change.is_link:
            return []
        post = change.sides()[1]
        if not (change.whole and isinstance(post, str)):
            raise Skip
        from covenant.rules.data_checks import DataCheck  # It loads jsonschema and three parsers.

        memo = subject.observation.memo
        if ("schema", id(self)) not in memo:
            memo["schema", id(self)] = DataCheck(subject.observation, self.schema, self.scope)
        check: DataCheck = memo["schema", id(self)]
        return check.new_faults(change, post)
