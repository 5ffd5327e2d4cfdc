"""`forbid`: no line may gain a match."""

from covenant.policy.short.base import Demand, Regex, ShortRule, Surroundings
from covenant.policy.short.lines import matching_lines
from covenant.rules.relations import Covered


class Forbid(ShortRule, frozen=True):
    forbid: Regex

    def demand(self, surroundings: Surroundings) -> Demand:
        return Demand(
            relation=Covered(),
            operands=[matching_lines("post", self.forbid, "match"), matching_lines("pre", self.forbid, "match")],
            message="adds '{key}' in: {value}",
            summary=f"no new match of /{self.forbid}/",
            fix="Remove or rewrite the new match; those that were already there are forgiven.",
        )
