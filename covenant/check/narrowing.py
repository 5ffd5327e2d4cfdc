"""Checking only some paths or some rules."""

import difflib
import os
from collections.abc import Sequence

from msgspec.structs import replace

from covenant.core.errors import Failure
from covenant.core.files import relative, within
from covenant.core.observation import Observation
from covenant.core.patterns import escape
from covenant.core.scopes import ScopeRow
from covenant.core.verdict import names_of
from covenant.policy.model import Policy, Rule, stored
from covenant.rules.sources.base import Need


def narrow_to_paths(observation: Observation, paths: Sequence[str]) -> None:
    """`paths` are absolute. The rest of the change stays in view, since a line can have moved from there."""
    places = [relative(path, observation.root) for path in paths]
    changed = [target.paths[0] for target in observation.targets] or [change.path for change in observation.changes]
    for path, place in zip(paths, places, strict=True):
        if not os.path.lexists(path) and not any(within(each, place) for each in changed):
            raise Failure("bad-input", f"{place} does not exist, and is no part of the change")
    keep_paths(observation, paths)


def keep_paths(observation: Observation, paths: Sequence[str]) -> None:
    wanted = {relative(path, observation.root) for path in paths}

    def is_wanted(path: str) -> bool:
        while path not in wanted and path.strip("/"):
            path = os.path.dirname(path)
        return path in wanted or "." in wanted

    observation.inherited += [change for change in observation.changes if not is_wanted(change.path)]
    observation.changes = [change for change in observation.changes if is_wanted(change.path)]
    observation.targets = [target for target in observation.targets if is_wanted(target.paths[0])]


def only_rules(policies: Sequence[Policy], names: Sequence[str]) -> list[Policy]:
    """With the rules and packs of these names, and no protected paths."""
    known = {name for policy in policies for rule in policy.rules for name in names_of(rule.label)}
    drafts = {label for policy in policies for label, _ in policy.drafts}
    for name in names:
        if name in drafts - known:
            raise Failure("bad-input", f"'{name}' is a draft, so there is nothing to judge by")
        if name not in known:
            nearest = difflib.get_close_matches(name, known, 1)
            advice = f"did you mean '{nearest[0]}'?" if nearest else "`pdks explain` lists them"
            raise Failure("bad-input", f"the policy has no rule or pack '{name}'; {advice}")
    narrowed = []
    for policy in policies:
        rules = [rule for rule in policy.rules if not set(names).isdisjoint(names_of(rule.label))]
        narrowed.append(replace(policy, rules=rules, protected=[], lookalikes=[]))
    return narrowed


def rules_on_files(policies: Sequence[Policy]) -> list[Policy]:
    """With the rules on content and names alone. The others are about a change, and the project is none."""
    narrowed = []
    for policy in policies:
        rules = [_worded_as_debt(_sparing_its_config(rule, policy)) for rule in policy.rules if _is_on_files(rule)]
        narrowed.append(replace(policy, rules=rules, protected=[], lookalikes=[]))
    return narrowed


def _worded_as_debt(rule: Rule) -> Rule:
    wording = rule.plan.as_debt
    if wording is None:
        return rule
    relate = tuple(replace(comparison, message=wording.message) for comparison in rule.plan.relate)
    return replace(rule, source=stored(replace(rule.plan, relate=relate, fix=wording.fix)))


def _sparing_its_config(rule: Rule, policy: Policy) -> Rule:
    """A rule that spells out the text which it forbids would find itself, and its examples."""
    if rule.defined_by_pack or not rule.compares_lines:
        return rule
    own_files = [ScopeRow(f"^{escape(name)}$", "", admits=False) for name in policy.files]
    return replace(rule, paths=(*rule.paths, (ScopeRow("", "", admits=True), *own_files)))


def _is_on_files(rule: Rule) -> bool:
    return rule.subject_kind.takes_files and not rule.plan.needs() & (Need.SESSION | Need.OTHER_PATHS | Need.RECEIPT)
