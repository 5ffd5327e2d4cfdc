"""`keepNames`: a list, such as that of the lint rules in force, may only grow."""

from covenant.policy.faults import Node
from covenant.policy.matching import any_regex
from covenant.policy.short.base import Demand, ShortRule, Surroundings
from covenant.rules.names import GROUP
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.unlisted import UnlistedSource


class KeepNames(ShortRule, frozen=True):
    keep_names: Node

    def demand(self, surroundings: Surroundings) -> Demand:
        pattern = any_regex(self.keep_names)
        if pattern.count(f"(?<{GROUP}>") != 1:
            self.keep_names.fault(f"needs one group around the list, as in 'select = (?<{GROUP}>.*)'")
        return Demand(
            relation=Empty(),
            operands=[Extraction(UnlistedSource(pattern))],
            message="lost {key} from: {value}",
            summary=f"keep the names in /{pattern}/",
            fix="Put the name back.",
        )
