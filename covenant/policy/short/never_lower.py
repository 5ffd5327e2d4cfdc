"""`neverLower`: a number, such as a coverage floor, may only rise."""

from covenant.policy.faults import Node
from covenant.policy.matching import has_group, regex
from covenant.policy.short.base import Demand, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.lowered import LoweredSource


class NeverLower(ShortRule, frozen=True):
    never_lower: Node

    def demand(self, surroundings: Surroundings) -> Demand:
        pattern = regex(self.never_lower)
        if not has_group(pattern):
            self.never_lower.fault("needs a group around the number, as in 'minimum = ([\\d.]+)'")
        return Demand(
            relation=Empty(),
            operands=[Extraction(LoweredSource(pattern))],
            message="{key}: {value}",
            summary=f"never lower the number in /{pattern}/",
            fix="Put the number back, and meet it.",
        )
