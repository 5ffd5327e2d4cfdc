"""`changesWith`: a file in scope changes only together with one of these."""

from covenant.policy.short.base import Demand, Globs, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import NonEmpty
from covenant.rules.sources.declared import ChangesSource
from covenant.rules.steps.values import ItemsStep, PathsInStep


class ChangesWith(ShortRule, frozen=True):
    changes_with: Globs

    def demand(self, surroundings: Surroundings) -> Demand:
        others = self.changes_with
        return Demand(
            relation=NonEmpty(),
            operands=[Extraction(ChangesSource(), (ItemsStep(), PathsInStep((others.clause,))))],
            message=f"changed without {others.listed}",
            summary=f"change {others.listed} too",
            fix=f"Update {others.listed} in the same change.",
        )
