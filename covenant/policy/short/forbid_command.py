"""`forbidCommand`: no command that an agent would run may match, unless it was typed in a way that excuses it."""

import re

from covenant.policy.faults import Node
from covenant.policy.matching import regex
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

    forbid_command: Node
    unless: Regex | None = None

    def demand(self, surroundings: Surroundings) -> Demand:
        forbidden = self._any_pattern()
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

    def _any_pattern(self) -> str:
        nodes = self.forbid_command.one_or_many()
        for node in nodes[1:]:
            if any(escape.isdigit() for escape in re.findall(r"\\(.)", node.value)):
                node.fault("refers to a group by number, which only the first of a list can; name the group")
        return "|".join(map(regex, nodes))
