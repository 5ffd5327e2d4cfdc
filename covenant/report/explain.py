"""`pdks explain`: the rules of each stage, as the judge would get them."""

from collections import Counter
from collections.abc import Sequence

from covenant.core.text import printable
from covenant.core.verdict import Stage
from covenant.judge.rulebook import Rulebook
from covenant.policy.model import Policy, Rule
from covenant.policy.unattended import unattended_mode

TableRow = tuple[str, str, str]

_RULE_LEVELS = "disciplines: advise unless enforce: block"


def explain(policy: Policy, below: Sequence[Policy] = ()) -> str:
    """`below` are the policies in folders below the root, each of which also holds for the files there."""
    return "\n".join(map(_explain, (policy, *below)))


def _explain(policy: Policy) -> str:
    common = len(policy.protected_paths)
    paths = f"paths {common} (common; includes the config file itself)"
    session = [
        ("meta", "self-mod", paths),
        ("meta", "shell-mod", paths),
        ("meta", "transcript-mod", "the session's transcript and its subagent records"),
        *(row for each in Rulebook([policy], Stage.BEFORE).rules for row in _session_rows(each.rule)),
        ("skip", "shell-unjudgeable", "a shell write whose target cannot be known"),
    ]
    if len(policy.protected) > common:
        paths = f"paths {len(policy.protected)} (common and adapters.git; includes the config file itself)"
    commit = [("meta", "self-mod", paths), *(_declared(each.rule) for each in Rulebook([policy], Stage.GIT).rules)]
    drafts = [("draft", label, "unpromoted — no judgment") for label, _ in policy.drafts]
    lines = [
        f"pdks explain — {policy.folder}{policy.config_path}",
        "",
        f"surface: session (claude-code hook) · {_RULE_LEVELS} · meta: block",
        *_table(session, drafts),
        f"surface: commit (git pre-commit) · enforce: {policy.git_level} · {_RULE_LEVELS}",
        *_table(commit, drafts),
    ]
    return "".join(f"{printable(line)}\n" for line in lines)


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
