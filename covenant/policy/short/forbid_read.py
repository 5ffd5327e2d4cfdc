"""`forbidRead`: an agent may not read the content of these files."""

from covenant.policy.short.base import Demand, Globs, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.calls import ReadsSource
from covenant.rules.subject import SubjectKind


class ForbidRead(ShortRule, frozen=True):
    subject_kind = SubjectKind.READ

    forbid_read: Globs

    def demand(self, surroundings: Surroundings) -> Demand:
        return Demand(
            relation=Empty(),
            operands=[Extraction(ReadsSource((self.forbid_read.clause, *surroundings.paths)))],
            message="would be read by {value}",
            summary=f"never read {self.forbid_read.listed}",
            fix="Work without its content: leave the file out of this call, or ask the human for what you need.",
        )
