"""`pdks explain`: what a policy protects and which rules it has, a line for each."""

from collections.abc import Sequence

from covenant.core.text import printable
from covenant.core.verdict import Level, Stage
from covenant.policy.model import Policy, Rule
from covenant.policy.unattended import unattended_mode

TableRow = tuple[str, str, str]  # The level, the name, and what there is to say.


def explain(policies: Sequence[Policy]) -> str:
    """The root's policy, then those in folders below it."""
    lines = [line for policy in policies for line in _lines(policy)]
    lines.append("`pdks explain ID` shows a whole rule, with its examples.")
    return "".join(f"{printable(line).rstrip()}\n" for line in lines)


def _lines(policy: Policy) -> list[str]:
    # By its reason, since the patterns of a pack say nothing at a glance.
    of_packs = [(rule.level, rule.label, rule.plan.why) for rule in policy.rules if rule.defined_by_pack]
    own = [rule for rule in policy.rules if not rule.defined_by_pack]
    # Only a declaration can read a human's words, so without one `--unattended` changes no rule.
    has_declaration = any("declare" in rule.about.written for rule in own)
    lines = [
        f"pdks explain — {policy.folder}{policy.config_path}",
        "",
        *_table("Protected paths", [(entry.level, entry.name, entry.why) for entry in policy.protected]),
        *_table("Rules from packs", of_packs),
        *_table("Your rules", [_own_rule(rule, says_unattended=has_declaration) for rule in own]),
        *_table("Drafts, which are never judged", [("draft", label, why) for label, why in policy.drafts]),
    ]
    if policy.git_level is Level.ADVISE:
        lines += ["Git checks only advise, since `adapters.git` says `enforce: advise`.", ""]
    return lines


def _own_rule(rule: Rule, *, says_unattended: bool) -> TableRow:
    notes = rule.about
    parts = [notes.summary] if notes.summary else [rule.plan.why, notes.description]
    if not rule.judges_commits:
        parts.append("for agents only")
    elif Stage.BEFORE not in rule.levels or notes.needs_change_set:
        parts.append("judged on the whole change")
    if says_unattended:
        parts.append(f"unattended: {unattended_mode(rule)}")
    return rule.level, rule.label, " · ".join(filter(None, parts))


def _table(heading: str, rows: Sequence[TableRow]) -> list[str]:
    if not rows:
        return []
    width = max(len(name) for _, name, _ in rows)
    return [heading, *(f"  {level:8} {name:{width}}  {text}" for level, name, text in rows), ""]
