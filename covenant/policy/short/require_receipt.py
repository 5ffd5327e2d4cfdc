"""`requireReceipt`: a passing `pdks verify` must cover what the change leaves in the scope."""

from covenant.policy.faults import Node
from covenant.policy.short.base import Demand, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.untested import UntestedSource


class RequireReceipt(ShortRule, frozen=True):
    require_receipt: Node

    def demand(self, surroundings: Surroundings) -> Demand:
        language = self.require_receipt.value
        if language not in surroundings.test_commands:
            self.require_receipt.unknown("language", language, surroundings.test_commands)
        test_command = surroundings.test_commands.get(language, "")
        verify = f"`pdks verify {language}`"
        return Demand(
            relation=Empty(),
            operands=[Extraction(UntestedSource(language, test_command, surroundings.paths))],
            message=f"needs a passing {verify}: {{value}}",
            summary=f"run {verify} before a commit",
            fix=f"Run {verify} on exactly the content that will be committed.",
        )
