"""`forbidTool`: an agent may not call a tool of such a name."""

from covenant.policy.short.base import Demand, Regex, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.calls import ToolSource
from covenant.rules.steps.text import MatchesStep
from covenant.rules.subject import SubjectKind


class ForbidTool(ShortRule, frozen=True):
    subject_kind = SubjectKind.TOOL

    forbid_tool: Regex

    def demand(self, surroundings: Surroundings) -> Demand:
        return Demand(
            relation=Empty(),
            operands=[Extraction(ToolSource(), (MatchesStep(self.forbid_tool),))],
            message="forbidden tool: {value}",
            summary=f"call no tool whose name matches /{self.forbid_tool}/",
            fix="Reach the goal without this tool.",
        )
