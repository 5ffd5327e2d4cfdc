"""`requirePrecedent`: a certain call must have succeeded earlier in the session."""

from covenant.policy.short.base import Demand, Keys, PathTemplate, Regex, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty, NonEmpty
from covenant.rules.sources.calls import UnreadSource
from covenant.rules.sources.transcript import TranscriptSource
from covenant.rules.steps import AnyStep
from covenant.rules.steps.session import CommandsRunStep, ToolUsesStep
from covenant.rules.steps.text import MatchesStep
from covenant.rules.steps.values import FieldStep, FilterStep, Predicate, SelectStep

_SHELL_TOOLS = ("Bash", "Monitor", "PowerShell")
_SUBAGENT_TOOLS = ("Agent", "Task")
_SUCCEEDED = FilterStep((Predicate("succeeded", "eq", True),))


class Precedent(Keys, frozen=True):
    """The schema lets through exactly one of these."""

    command: Regex | None = None
    tool: Regex | None = None
    subagent: str | None = None
    read: PathTemplate | None = None


class RequirePrecedent(ShortRule, frozen=True):
    require_precedent: Precedent

    def demand(self, surroundings: Surroundings) -> Demand:
        wanted = self.require_precedent
        if wanted.read:
            return Demand(
                relation=Empty(),
                operands=[Extraction(UnreadSource(wanted.read.clause, wanted.read.listed))],
                message="{value} must be read first, and has not been in this session",
                summary=f"first read {wanted.read.listed}",
                fix="Read that file, then try again.",
            )
        steps: tuple[AnyStep, ...]
        if wanted.command:
            what = f"a command that matches /{wanted.command}/"
            lines = (ToolUsesStep(_SHELL_TOOLS), _SUCCEEDED, SelectStep("args.command"))
            steps = (*lines, CommandsRunStep(), MatchesStep(wanted.command))
        elif wanted.tool:
            what = f"a tool whose name matches /{wanted.tool}/"
            steps = (ToolUsesStep(), _SUCCEEDED, FieldStep("name"), MatchesStep(wanted.tool))
        else:
            what = f"the subagent {wanted.subagent}"
            steps = (ToolUsesStep(_SUBAGENT_TOOLS, wanted.subagent), _SUCCEEDED)
        return Demand(
            relation=NonEmpty(),
            operands=[Extraction(TranscriptSource(supply="pass"), steps)],
            message=f"{what} must succeed first, and has not in this session",
            summary=f"first run {what}",
            fix=f"Run {what}, then try again.",
        )
