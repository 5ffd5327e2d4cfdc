"""Which rules and protected entries hold at a stage, and at what level.

Several policies can judge one change: the one on disk, the one that the change starts from, those in folders below,
and one in a folder above. Each has its own folder, from which its paths count.
"""

import functools
from collections.abc import Sequence

from msgspec import Struct

from covenant.core.folding import EXACT, Folding
from covenant.core.verdict import Level, Stage, gravest, mildest
from covenant.judge.waivers import WaiverIndex, names_in_waivers
from covenant.policy.model import Policy, ProtectedEntry, Rule, Waiver


class Terms(Struct, frozen=True, dict=True):
    """How one policy holds a rule."""

    level: Level
    label: str
    allows_comments: bool
    listed: Sequence[Waiver]  # All of the policy's.

    @functools.cached_property
    def waivers(self) -> WaiverIndex:
        names = names_in_waivers(self.label)
        return WaiverIndex([waiver for waiver in self.listed if waiver.rule in names])


class RuleInForce(Struct, eq=False, dict=True):
    """A rule, with the terms of each policy in its folder that has it."""

    rule: Rule
    folder: str
    terms: list[Terms]

    @functools.cached_property
    def level(self) -> Level:
        return gravest(terms.level for terms in self.terms)


class EntryInForce(Struct, frozen=True):
    entry: ProtectedEntry
    folder: str
    level: Level


class Rulebook:
    """`enforce` replaces the level that `adapters.git.enforce` gives."""

    def __init__(
        self,
        policies: Sequence[Policy],
        stage: Stage,
        enforce: Level | None = None,
        folding: Folding = EXACT,
    ) -> None:
        self.stage = stage
        self.folding = folding
        self.rules: list[RuleInForce] = []
        self.protected: list[EntryInForce] = []
        self._enforce = enforce
        self._namesakes: dict[tuple[str, str], list[RuleInForce]] = {}
        for policy in policies:
            self._add_rules(policy)
            self._add_protected(policy)

    @classmethod
    def of_rule(cls, rule: Rule, level: Level, waivers: Sequence[Waiver] = ()) -> "Rulebook":
        """One rule alone, with no protected paths."""
        rulebook = cls([], Stage.BEFORE)
        rulebook.rules = [RuleInForce(rule, "", [Terms(level, rule.label, False, waivers)])]
        return rulebook

    def ceiling(self, git_level: Level = Level.BLOCK) -> Level:
        """The gravest level that this stage gives."""
        if self._enforce:
            return self._enforce
        return git_level if self.stage == Stage.GIT else Level.BLOCK

    def by_folder(self) -> dict[str, list[RuleInForce]]:
        folders: dict[str, list[RuleInForce]] = {}
        for each in self.rules:
            folders.setdefault(each.folder, []).append(each)
        return folders

    def _add_rules(self, policy: Policy) -> None:
        for rule in policy.rules:
            if self.stage in rule.levels:
                level = mildest((rule.levels[self.stage], self.ceiling(rule.git_level)))
                self._in_force(rule, policy.folder).terms.append(
                    Terms(level, rule.label, rule.inline_waivers, policy.waivers)
                )

    def _in_force(self, rule: Rule, folder: str) -> RuleInForce:
        """A rule that two policies share runs once."""
        namesakes = self._namesakes.setdefault((folder, rule.label), [])
        for each in namesakes:
            if (each.rule.source, each.rule.paths) == (rule.source, rule.paths):
                return each
        added = RuleInForce(rule, folder, [])
        namesakes.append(added)
        self.rules.append(added)
        return added

    def _add_protected(self, policy: Policy) -> None:
        for entry in (*policy.protected, *policy.lookalikes):
            if self.stage == Stage.GIT or not entry.git_only:
                level = mildest((entry.level, self.ceiling(entry.git_level)))
                self.protected.append(EntryInForce(entry, policy.folder, level))
