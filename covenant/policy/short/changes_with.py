"""`changesWith`: a file in scope changes only together with one of these."""

from covenant.policy.short.base import Demand, PathTemplate, ShortRule, Surroundings
from covenant.rules.placeholders import has_placeholders
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty, NonEmpty
from covenant.rules.sources.declared import ChangesSource
from covenant.rules.sources.partners import MissingPartnerSource
from covenant.rules.steps.values import ItemsStep, PathsInStep


class ChangesWith(ShortRule, frozen=True):
    changes_with: PathTemplate

    def demand(self, surroundings: Surroundings) -> Demand:
        others = self.changes_with
        summary = f"change {others.listed} too"
        if has_placeholders(others.listed):
            return Demand(
                relation=Empty(),
                operands=[Extraction(MissingPartnerSource(others.clause, others.listed))],
                message="changed without {value}",
                summary=summary,
                fix="Update that file in the same change.",
            )
        return Demand(
            relation=NonEmpty(),
            operands=[Extraction(ChangesSource(), (ItemsStep(), PathsInStep((others.clause,))))],
            message=f"changed without {others.listed}",
            summary=summary,
            fix=f"Update {others.listed} in the same change.",
        )
