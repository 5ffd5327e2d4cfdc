"""`forbid`: no line may gain a match."""

from covenant.policy.faults import Node
from covenant.policy.short.base import AnyRegex, Demand, ShortRule, Surroundings
from covenant.policy.short.lines import matching_lines, matching_within
from covenant.rules.plan import DebtWording
from covenant.rules.relations import Covered


class Forbid(ShortRule, frozen=True):
    forbid: AnyRegex
    within: Node | None = None

    def demand(self, surroundings: Surroundings) -> Demand:
        operands = [matching_lines("post", self.forbid, "match"), matching_lines("pre", self.forbid, "match")]
        summary = f"no new match of /{self.forbid}/"
        if self.within:
            operands = matching_within(self.within, self.forbid, owing="post")
            summary += f" within {self.within.value}"
        return Demand(
            relation=Covered(),
            operands=operands,
            message="adds '{key}' in: {value}",
            summary=summary,
            fix="Remove or rewrite the new match; those that were already there are forgiven.",
            as_debt=DebtWording("has '{key}' in: {value}", "Remove or rewrite the match."),
        )
