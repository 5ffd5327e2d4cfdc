"""`pdks explain`. The tables of the two surfaces keep the layout and the labels that Polydeukes prints."""

from collections import Counter
from collections.abc import Sequence

from msgspec.structs import replace

from covenant.core.text import printable
from covenant.core.verdict import Stage
from covenant.judge.rulebook import Rulebook
from covenant.policy.model import Policy, Rule
from covenant.policy.unattended import unattended_mode

TableRow = tuple[str, str, str]

_RULE_LEVELS = "disciplines: advise unless enforce: block"


def explain(policies: Sequence[Policy]) -> str:
    """The root's policy, then those in folders below it."""
    return "\n".join(map(_explain, policies))


def _explain(policy: Policy) -> str:
    own = replace(policy, rules=[rule for rule in policy.rules if not rule.defined_by_pack])
    common = len(policy.protected_paths)
    paths = f"paths {common} (common; includes the config file itself)"
    session = [
        ("meta", "self-mod", f"protected paths, against a file tool · {paths}"),
        ("meta", "shell-mod", f"protected paths, against a command · {paths}"),
        ("meta", "transcript-mod", "the session's transcript and its subagent records"),
        *(row for each in Rulebook([own], Stage.BEFORE).rules for row in _session_rows(each.rule)),
        ("skip", "shell-unjudgeable", "a shell write whose target cannot be known"),
    ]
    if len(policy.protected) > common:
        paths = f"paths {len(policy.protected)} (common and adapters.git; includes the config file itself)"
    commit = [
        ("meta", "self-mod", f"protected paths · {paths}"),
        *(_declared(each.rule) for each in Rulebook([own], Stage.GIT).rules),
    ]
    drafts = [("draft", label, "unpromoted — no judgment") for label, _ in policy.drafts]
    lines = [
        f"pdks explain — {policy.folder}{policy.config_path}",
        *_protected_paths(policy),
        *_pack_rules(policy),
        "",
        f"surface: session (claude-code hook) · {_RULE_LEVELS} · meta: block",
        *_table(session, drafts),
        f"surface: commit (git pre-commit) · enforce: {policy.git_level} · {_RULE_LEVELS}",
        *_table(commit, drafts),
        "",
        "`pdks explain --rule ID` shows a whole rule, with its examples.",
    ]
    return "".join(f"{printable(line)}\n" for line in lines)


def _protected_paths(policy: Policy) -> list[str]:
    return ["", "protected paths", *(f"  {entry.level:8} {entry.name}" for entry in policy.protected)]


def _pack_rules(policy: Policy) -> list[str]:
    """Each once, by its reason: the patterns of a pack say nothing at a glance."""
    rules = [rule for rule in policy.rules if rule.defined_by_pack]
    if not rules:
        return []
    width = max(len(rule.label) for rule in rules)
    return ["", "rules from packs", *(f"  {rule.level:8} {rule.label:{width}} {rule.plan.why}" for rule in rules)]


def _declared(rule: Rule) -> TableRow:
    return "declare", rule.label, f"{rule.about.description} · {_mode(rule)}"


def _mode(rule: Rule) -> str:
    return f"unattended: {unattended_mode(rule)}"


def _session_rows(rule: Rule) -> list[TableRow]:
    if rule.about.needs_change_set:
        return [("skip", rule.label, f"needs the whole change, so it is judged at the end of the turn · {_mode(rule)}")]
    rows = [_declared(rule)]
    if rule.reads_text:
        rows.append(("skip", rule.label, "a shell write in scope whose result this layer cannot compute"))
    return rows


def _table(rows: list[TableRow], drafts: list[TableRow]) -> list[str]:
    kinds = Counter(kind for kind, _, _ in rows + drafts)
    width = max(len(label) for _, label, _ in rows + drafts)
    tally = " · ".join(f"{kind} {kinds[kind]}" for kind in ("declare", "skip", "meta", "draft"))
    listed = [f"  {kind:8} {label:{width}} {description}" for kind, label, description in rows + drafts]
    return [f"  registrations {len(rows)} · {tally}", *listed]
