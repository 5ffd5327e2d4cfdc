"""`forbidCommand`: no command that an agent would run may match."""

from covenant.policy.short.base import Demand, Regex, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.declared import CommandSource
from covenant.rules.steps.session import CommandsRunStep
from covenant.rules.steps.text import MatchesStep
from covenant.rules.steps.values import FirstStep
from covenant.rules.subject import SubjectKind


class ForbidCommand(ShortRule, frozen=True):
    subject_kind = SubjectKind.CALL

    forbid_command: Regex

    def demand(self, surroundings: Surroundings) -> Demand:
        steps = (CommandsRunStep(), MatchesStep(self.forbid_command), FirstStep())
        return Demand(
            relation=Empty(),
            operands=[Extraction(CommandSource(verbatim=True), steps)],
            message="forbidden command: {value}",
            summary=f"run no command that matches /{self.forbid_command}/",
            fix="Reach the goal without this command.",
        )
