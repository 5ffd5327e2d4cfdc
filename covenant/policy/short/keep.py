"""`keep`: no file may lose matching lines."""

from covenant.policy.short.base import Demand, Regex, ShortRule, Surroundings
from covenant.policy.short.lines import matching_lines
from covenant.rules.relations import Covered


class Keep(ShortRule, frozen=True):
    keep: Regex

    def demand(self, surroundings: Surroundings) -> Demand:
        return Demand(
            relation=Covered(net=True),
            operands=[matching_lines("pre", self.keep, "nothing"), matching_lines("post", self.keep, "nothing")],
            message="lost line: {value}",
            summary=f"keep the lines that match /{self.keep}/",
            fix="Keep the line, replace it with another that matches, or move it to a file in scope.",
        )
