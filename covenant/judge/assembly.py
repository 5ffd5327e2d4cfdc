"""Which rules and protected entries hold on a surface, and at what level. Every command assembles through here."""

from __future__ import annotations

from covenant.core.verdict import ADVISE, BLOCK, names_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence

    from covenant.policy.model import Data, Policy, Rule


class Registration:
    """A rule, with the level and the waivers of each policy that has it."""

    __slots__ = ("rule", "terms")

    def __init__(self, rule: Rule) -> None:
        self.rule = rule
        self.terms: list[tuple[str, list[Data]]] = []

    @property
    def level(self) -> str:
        return BLOCK if any(level == BLOCK for level, _ in self.terms) else ADVISE


class Assembly:
    """`enforce` replaces the surface's own level."""

    def __init__(self, policies: Sequence[Policy], surface: str, enforce: str | None = None) -> None:
        self._surface, self._enforce = surface, enforce
        self.masks = policies[0].masks if policies else []
        registrations: dict[tuple[str, str], list[Registration]] = {}
        for policy in policies:
            for rule in policy.rules:
                if surface in rule.levels:
                    self._register(registrations.setdefault((rule.label, rule.source), []), rule, policy)
        self.registrations = [each for alike in registrations.values() for each in alike]
        entries = [entry for policy in policies for entry in (*policy.protected, *policy.lookalikes)]
        levelled = [(entry, self.level(entry["git_level"])) for entry in entries]
        self.protected = [pair for pair in levelled if surface == "git" or not pair[0]["git_only"]]

    @classmethod
    def of_rule(cls, rule: Rule, level: str, masks: list[str]) -> Assembly:
        """One rule alone, with no waivers and no protected paths."""
        assembly = cls([], "session")
        assembly.masks, assembly.registrations = masks, [Registration(rule)]
        assembly.registrations[0].terms.append((level, []))
        return assembly

    def level(self, git_level: str = BLOCK) -> str:
        return self._enforce or (git_level if self._surface == "git" else BLOCK)

    def _register(self, alike: list[Registration], rule: Rule, policy: Policy) -> None:
        registration = next((each for each in alike if each.rule.paths == rule.paths), None)
        if registration is None:
            alike.append(registration := Registration(rule))
        level = BLOCK if rule.levels[self._surface] == self.level(rule.git_level) == BLOCK else ADVISE
        names = names_of(rule.label)
        registration.terms.append((level, [waiver for waiver in policy.waivers if waiver["rule"] in names]))
