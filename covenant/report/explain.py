"""`pdks explain`: what a policy protects and which rules it has, a line for each."""

from collections.abc import Sequence

from msgspec.structs import replace

from covenant.core.text import printable
from covenant.core.verdict import Stage
from covenant.judge.rulebook import Rulebook, RuleInForce
from covenant.policy.model import Policy
from covenant.policy.unattended import unattended_mode

TableRow = tuple[str, str, str]  # The level, the name, and what there is to say.


def explain(policies: Sequence[Policy]) -> str:
    """The root's policy, then those in folders below it."""
    lines = [line for policy in policies for line in _lines(policy)]
    lines.append("`pdks explain ID` shows a whole rule, with its examples.")
    return "".join(f"{printable(line).rstrip()}\n" for line in lines)


def _lines(policy: Policy) -> list[str]:
    own = replace(policy, rules=[rule for rule in policy.rules if not rule.defined_by_pack])
    # By its reason, since the patterns of a pack say nothing at a glance.
    of_packs = [(rule.level, rule.label, rule.plan.why) for rule in policy.rules if rule.defined_by_pack]
    for_agents = [_before_a_call(each) for each in Rulebook([own], Stage.BEFORE).rules]
    for_git = [_own_rule(each) for each in Rulebook([own], Stage.GIT).rules]
    return [
        f"pdks explain — {policy.folder}{policy.config_path}",
        "",
        *_table("Protected paths", [(entry.level, entry.name, entry.why) for entry in policy.protected]),
        *_table("Rules from packs", of_packs),
        *_table("Your rules for an agent's calls (surface: session)", for_agents),
        *_table(f"Your rules for git checks (surface: commit, enforce: {policy.git_level})", for_git),
        *_table("Drafts", [("draft", label, "unpromoted — no judgment") for label, _ in policy.drafts]),
    ]


def _own_rule(each: RuleInForce, description: str = "") -> TableRow:
    rule = each.rule
    return each.level, rule.label, f"{description or rule.about.description} · unattended: {unattended_mode(rule)}"


def _before_a_call(each: RuleInForce) -> TableRow:
    if each.rule.about.needs_change_set:
        return _own_rule(each, "needs the whole change, so it is judged at the end of the turn")
    return _own_rule(each)


def _table(heading: str, rows: Sequence[TableRow]) -> list[str]:
    if not rows:
        return []
    width = max(len(name) for _, name, _ in rows)
    return [heading, *(f"  {level:8} {name:{width}} {text}" for level, name, text in rows), ""]
