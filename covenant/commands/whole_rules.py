"""`pdks explain --rule`: a rule as it would stand in a config, and where it holds."""

import math
from collections.abc import Sequence

import msgspec
import yaml

from covenant.check.narrowing import only_rules
from covenant.core.text import printable
from covenant.core.verdict import Stage
from covenant.policy.model import Policy, Rule

_MOMENTS = {
    Stage.BEFORE: "before an agent's call",
    Stage.AFTER: "after it",
    Stage.TURN: "at the end of a turn",
    Stage.GIT: "in git checks",
}
_LEADING_KEYS = ("id", "why", "fix", "enforce")


def whole_rules(policies: Sequence[Policy], names: Sequence[str]) -> str:
    texts = []
    for policy in policies:
        for label, why in policy.drafts:
            if label in names:
                texts.append(_as_yaml({"id": label, "why": why, "draft": True}, ["A draft, which is never judged."]))
    drafts = {label for policy in policies for label, _ in policy.drafts}
    for policy in only_rules(policies, [name for name in names if name not in drafts]):
        texts += [_whole_rule(rule, policy) for rule in policy.rules]
    return "\n".join(texts)


def _whole_rule(rule: Rule, policy: Policy) -> str:
    notes = rule.about
    entry = notes.written | {"id": rule.label, "enforce": str(rule.level)}
    entry = {key: entry[key] for key in _LEADING_KEYS if key in entry} | entry
    if notes.examples:
        entry["examples"] = msgspec.to_builtins(notes.examples)

    origin = "From a pack, used" if rule.defined_by_pack else "Defined"
    moments = ", ".join(words for stage, words in _MOMENTS.items() if stage in rule.levels)
    remarks = [f"{origin} at {policy.folder}{rule.defined_at}.", f"Judged {moments}."]
    if notes.summary and not rule.defined_by_pack:
        remarks.append(f"In short: {notes.summary}")
    return _as_yaml(entry, remarks)


class _RuleDumper(yaml.SafeDumper):
    def represent_text(self, text: str) -> yaml.ScalarNode:
        """A file's text reads best as a block, and a pattern must not be one."""
        style = None
        if "\n" in text:
            style = "|" if text.endswith("\n") else '"'
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_RuleDumper.add_representer(str, _RuleDumper.represent_text)


def _as_yaml(entry: dict[str, object], remarks: list[str]) -> str:
    text = yaml.dump([entry], Dumper=_RuleDumper, sort_keys=False, allow_unicode=True, width=math.inf)
    lines = [*(f"# {remark}" for remark in remarks), *text.splitlines()]
    return "".join(f"{printable(line)}\n" for line in lines)
