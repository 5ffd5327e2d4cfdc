"""`commitMessage` and `branch`: what a commit's message and its branch's name must and must not match."""

from covenant.policy.short.base import Demand, Keys, Regex, ShortRule, Surroundings
from covenant.rules.plan import Extraction
from covenant.rules.relations import Empty
from covenant.rules.sources.commits import BranchFaultsSource, MessageFaultsSource
from covenant.rules.subject import SubjectKind


class Wording(Keys, frozen=True):
    require: Regex | None = None
    forbid: Regex | None = None

    def __str__(self) -> str:
        parts = []
        if self.require:
            parts.append(f"matches /{self.require}/")
        if self.forbid:
            parts.append(f"does not match /{self.forbid}/")
        return " and ".join(parts)


class CommitMessageRule(ShortRule, frozen=True):
    subject_kind = SubjectKind.MESSAGE

    commit_message: Wording

    def demand(self, surroundings: Surroundings) -> Demand:
        wording = self.commit_message
        return Demand(
            relation=Empty(),
            operands=[Extraction(MessageFaultsSource(wording.require, wording.forbid))],
            message="{key} {value}",
            summary=f"each commit message {wording}",
            fix="Reword the message. For a commit that exists, use `git commit --amend` or `git rebase -i`.",
        )


class BranchRule(ShortRule, frozen=True):
    subject_kind = SubjectKind.BRANCH

    branch: Wording

    def demand(self, surroundings: Surroundings) -> Demand:
        return Demand(
            relation=Empty(),
            operands=[Extraction(BranchFaultsSource(self.branch.require, self.branch.forbid))],
            message="the branch {key} {value}",
            summary=f"commit on and push to a branch whose name {self.branch}",
            fix="Work on another branch: `git switch -c NAME`.",
        )
