"""`changesWith`: a file in scope changes only together with one of these."""

from covenant.policy.short.base import Demand, PathTemplate, ShortRule, Surroundings
from covenant.rules.placeholders import has_placeholders
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.partners import MissingPartnerSource


class ChangesWith(ShortRule, frozen=True):
    changes_with: PathTemplate

    def demand(self, surroundings: Surroundings) -> Demand:
        others = self.changes_with
        named = "that file" if has_placeholders(others.listed) else others.listed
        return Demand(
            relation=Empty(),
            operands=[Extraction(MissingPartnerSource(others.clause, others.listed))],
            message="changed without {value}",
            summary=f"change {others.listed} too",
            fix=f"Update {named} in the same change.",
        )
