"""`keep`: no file may lose matching lines."""

from covenant.policy.faults import Node
from covenant.policy.short.base import AnyRegex, Demand, ShortRule, Surroundings
from covenant.policy.short.lines import matching_lines, matching_within
from covenant.rules.relations import Covered


class Keep(ShortRule, frozen=True):
    keep: AnyRegex
    within: Node | None = None

    def demand(self, surroundings: Surroundings) -> Demand:
        operands = [matching_lines("pre", self.keep, "nothing"), matching_lines("post", self.keep, "nothing")]
        summary = f"keep the lines that match /{self.keep}/"
        if self.within:
            operands = matching_within(self.within, self.keep, owing="pre")
            summary += f" within {self.within.value}"
        return Demand(
            relation=Covered(net=True),
            operands=operands,
            message="lost line: {value}",
            summary=summary,
            fix="Keep the line, replace it with another that matches, or move it to a file in scope.",
        )
