"""`forbidCommand`: no command that an agent would run may match, unless it was typed in a way that excuses it."""

from covenant.policy.short.base import AnyRegex, Demand, Regex, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.declared import CommandSource
from covenant.rules.steps.session import CommandsRunStep
from covenant.rules.steps.text import MatchesStep
from covenant.rules.steps.values import FirstStep
from covenant.rules.subject import SubjectKind


class ForbidCommand(ShortRule, frozen=True):
    subject_kind = SubjectKind.CALL

    forbid_command: AnyRegex
    unless: Regex | None = None

    def demand(self, surroundings: Surroundings) -> Demand:
        forbidden = self.forbid_command
        steps = (CommandsRunStep(self.unless), MatchesStep(forbidden), FirstStep())
        summary = f"run no command that matches /{forbidden}/"
        fix = "Reach the goal without this command."
        if self.unless:
            summary += f" unless it matches /{self.unless}/"
            fix = f"Run it in a way that matches /{self.unless}/, or reach the goal without it."
        return Demand(
            relation=Empty(),
            operands=[Extraction(CommandSource(verbatim=True), steps)],
            message="forbidden command: {value}",
            summary=summary,
            fix=fix,
        )
