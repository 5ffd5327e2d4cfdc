"""Short rules. Each compiles to pipelines and a comparison for the same engine that runs a declaration."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from covenant.policy.body import Body, Step, source
from covenant.policy.faults import Node
from covenant.policy.matching import excepting, glob_clause, regex

if TYPE_CHECKING:
    from covenant.core.scopes import Scope

_SHELL_TOOLS = ["Bash", "Monitor", "PowerShell"]


@dataclass
class _Entry:
    rule: Node
    value: Node  # Of the rule's own key.
    paths: Scope
    test_commands: dict[str, str]


@dataclass
class _Short:
    relation: str
    operands: list[list[Step]]
    message: str
    summary: str
    fix: str
    options: Step = field(default_factory=dict)


def _listed(node: Node) -> str:
    return ", ".join(each.value for each in node.one_or_many())


def _lines(side: str, pattern: str, **options: str) -> list[Step]:
    if pattern.startswith("(?m:"):  # It sees the whole file, so that a match can depend on the lines around it.
        return [
            source("differing", side=side) | {"whole": True},
            {"op": "occurrences", "re": pattern, "whole": True, **options},
        ]
    return [source("differing", side=side), {"op": "occurrences", "re": pattern, **options}]


def _forbid(entry: _Entry) -> _Short:
    pattern = regex(entry.value)
    sides = [_lines("post", pattern), _lines("pre", pattern)]
    fix = "Remove or rewrite the new match; those that were already there are forgiven."
    return _Short("covered", sides, "adds '{key}' in: {value}", f"no new match of /{pattern}/", fix)


def _keep(entry: _Entry) -> _Short:
    pattern = regex(entry.value)
    sides = [_lines(side, pattern, keyBy="nothing") for side in ("pre", "post")]
    fix = "Keep the line, replace it with another that matches, or move it to a file in scope."
    return _Short("covered", sides, "lost line: {value}", f"keep the lines that match /{pattern}/", fix, {"net": True})


def _immutable(entry: _Entry) -> _Short:
    entry.paths.append(glob_clause(entry.value))
    branch = entry.rule["onceIn"].value
    head = source("existing", branch=branch) if branch else source("existing")
    which = f"is already in {branch}" if branch else "already exists"
    summary = f"never change, move or delete a file of {_listed(entry.value)} that {which}"
    fix = "Leave this file as it was, and add a new one instead."
    return _Short("empty", [[head]], f"this file {which} and cannot be {{value}}", summary, fix)


def _forbid_command(entry: _Entry) -> _Short:
    pattern = regex(entry.value)
    for key in ("in", "except", "when"):
        if key in entry.rule:
            entry.rule[key].fault("forbidCommand judges commands, not files, so this could never apply")
    steps = [source("command", verbatim=True), {"op": "commandsRun"}, {"op": "matches", "re": pattern}, {"op": "first"}]
    fix = "Reach the goal without this command."
    return _Short("empty", [steps], "forbidden command: {value}", f"run no command that matches /{pattern}/", fix)


def _require_precedent(entry: _Entry) -> _Short:
    wanted = entry.value
    calls: Step = {"op": "toolUses"}
    if "command" in wanted:
        pattern, calls["names"] = regex(wanted["command"]), _SHELL_TOOLS
        steps = [{"op": "select", "path": "args.command"}, {"op": "commandsRun"}, {"op": "matches", "re": pattern}]
        what = f"a command that matches /{pattern}/"
    elif "tool" in wanted:
        pattern = regex(wanted["tool"])
        steps = [{"op": "field", "name": "name"}, {"op": "matches", "re": pattern}]
        what = f"a tool whose name matches /{pattern}/"
    else:
        calls |= {"names": ["Agent", "Task"], "subagentType": wanted["subagent"].value}
        steps, what = [], f"the subagent {wanted['subagent'].value}"
    succeeded = {"op": "filter", "when": [{"field": "succeeded", "eq": True}]}
    pipeline = [source("transcript", "pass"), calls, succeeded, *steps]
    message = f"{what} must succeed first, and has not in this session"
    return _Short("nonEmpty", [pipeline], message, f"first run {what}", f"Run {what}, then try again.")


def _changes_with(entry: _Entry) -> _Short:
    others = _listed(entry.value)
    steps = [source("changes"), {"op": "items"}, {"op": "pathsIn", "scope": [glob_clause(entry.value)]}]
    fix = f"Update {others} in the same change."
    return _Short("nonEmpty", [steps], f"changed without {others}", f"change {others} too", fix)


def _same_keys(entry: _Entry) -> _Short:
    files = [glob_clause(entry.value), *excepting(entry.rule["except"])]
    entry.paths.append(files[0])
    summary, fix = f"{_listed(entry.value)} keep the same keys", "Add the key to this file, or remove it from all."
    return _Short("empty", [[source("missingKeys", scope=files)]], "lacks {key}, which {value} has", summary, fix)


def _require_receipt(entry: _Entry) -> _Short:
    language = entry.value.value
    if language not in entry.test_commands:
        entry.value.unknown("language", language, entry.test_commands)
    head = source("untested", language=language, command=entry.test_commands.get(language), scope=entry.paths)
    command = f"`pdks verify {language}`"
    fix = f"Run {command} on exactly the content that will be committed."
    return _Short("empty", [[head]], f"needs a passing {command}: {{value}}", f"run {command} before a commit", fix)


SHORT_RULES: dict[str, Callable[[_Entry], _Short]] = {
    "forbid": _forbid,
    "keep": _keep,
    "immutable": _immutable,
    "forbidCommand": _forbid_command,
    "requirePrecedent": _require_precedent,
    "changesWith": _changes_with,
    "sameKeys": _same_keys,
    "requireReceipt": _require_receipt,
}


def compile_short_rule(rule: Node, test_commands: dict[str, str]) -> Body:
    key = next(key for key in SHORT_RULES if key in rule)
    paths = ([glob_clause(rule["in"])] if "in" in rule else []) + excepting(rule["except"])
    short = SHORT_RULES[key](_Entry(rule, rule[key], paths, test_commands))
    extract = {f"{key} {number}": steps for number, steps in enumerate(short.operands)}
    comparison = {"id": key, "op": short.relation, "operands": list(extract), "messages": {"left": short.message}}
    plan = {"extract": extract, "relate": [comparison | short.options], "fix": short.fix}
    conditions = [f"{word} {_listed(rule[word])}" for word in ("in", "except") if rule[word].value]
    if "when" in rule:
        pattern, plan["when"] = regex(rule["when"]), "new lines"
        extract |= {side: _lines(side, pattern, keyBy="line") for side in ("pre", "post")}
        extract["new lines"] = [{"op": "onlyIn", "operands": ["post", "pre"], "count": True}]
        conditions.append(f"when a new line matches /{pattern}/")
    summary = ", ".join([short.summary, *conditions])
    return Body(plan, "call" if key == "forbidCommand" else "file", f"{key} · {summary}", summary, paths)
