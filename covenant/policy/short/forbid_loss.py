"""`forbidLoss`: an agent's command may not destroy what git could not bring back."""

from typing import Literal

from covenant.policy.short.base import Demand, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.calls import DefaultBranchSource, LostWorkSource
from covenant.rules.subject import SubjectKind


class ForbidLoss(ShortRule, frozen=True):
    subject_kind = SubjectKind.CALL

    forbid_loss: Literal["uncommitted-work", "default-branch"]

    def demand(self, surroundings: Surroundings) -> Demand:
        if self.forbid_loss == "default-branch":
            return Demand(
                relation=Empty(),
                operands=[Extraction(DefaultBranchSource())],
                message="would {value} {key}, the remote's default branch",
                summary="never delete or force a push to the remote's default branch",
                fix="Push without force, or to another branch.",
            )
        return Demand(
            relation=Empty(),
            operands=[Extraction(LostWorkSource())],
            message="would destroy uncommitted work that no agent made: {value}",
            summary="destroy no uncommitted work but your own",
            fix="Name only your own files, or put the work aside with `git stash -u`.",
        )
