"""Compiling a config's list items: rules, protected entries and waivers."""

from __future__ import annotations

import datetime
import re
from typing import TYPE_CHECKING, Any

from covenant.core import jsontext, scopes
from covenant.core.verdict import Level, Stage
from covenant.policy.body import Body
from covenant.policy.declarations import compile_declaration
from covenant.policy.faults import Node
from covenant.policy.literals import required_text
from covenant.policy.matching import glob_clause, glob_row, path_text, regex
from covenant.policy.model import ProtectedEntry, Rule, Waiver
from covenant.policy.short_rules import compile_short_rule
from covenant.policy.shortcuts import path_literal

if TYPE_CHECKING:
    from covenant.core.scopes import Scope

Data = dict[str, Any]

RULE_LISTS = {
    "disciplines": (Stage.BEFORE, Stage.GIT),
    "sessionDisciplines": (Stage.BEFORE,),
    "changeSetDisciplines": (Stage.GIT,),
}
_SESSION_KINDS = {"command", "actor", "transcript", "sidecar"}
_CHANGE_SET_KINDS = {"changes", "missingKeys", "untested"}
_TEXT_KINDS = {"side", "state", "differing"}


def compile_body(rule: Node, test_commands: dict[str, str]) -> Body:
    if "declare" in rule:
        for key in ("in", "except", "when"):
            if key in rule:
                rule[key].fault("belongs to short rules; a declaration has `scope`")
    body = compile_declaration(rule["declare"]) if "declare" in rule else compile_short_rule(rule, test_commands)
    body.plan["why"] = " ".join((rule["why"].value or "").split())
    listed_in, reads = rule.path[0], body.reads("relate")
    if listed_in == "sessionDisciplines" and reads & _CHANGE_SET_KINDS:
        rule.fault("needs the whole change, which a tool call does not show; move it to changeSetDisciplines")
    if listed_in == "changeSetDisciplines" and reads & _SESSION_KINDS:
        rule.fault("reads an agent's session, which a git check does not have; move it to sessionDisciplines")
    for example in (*rule["examples"]["breaks"].children(), *rule["examples"]["passes"].children()):
        if "path" in example and example["pre"].value is None and example["post"].value is None:
            example.fault("needs `post` (a new file), `pre` (a deletion) or both")
    return body


def _stages(rule: Node, body: Body) -> list[Stage]:
    """What happened is judged again after a call and at the end of a turn, unless the rule is about who did it."""
    stages, reads = list(RULE_LISTS[str(rule.path[0])]), body.reads("relate", "witness")
    if not reads & _SESSION_KINDS:
        if Stage.BEFORE in stages and not reads & _CHANGE_SET_KINDS:
            stages.append(Stage.AFTER)
        stages.append(Stage.TURN)
    return stages


def stored_rule(rule: Node, body: Body, guard: list[str] | None, terms: Data, excepted: Scope) -> Rule:
    """`terms` holds its label and its levels."""
    reads, stages = body.reads("relate", "witness"), _stages(rule, body)
    levels = dict.fromkeys(stages, Level(terms["level"]))
    only_advises = Stage.BEFORE not in levels and terms["git_level"] == Level.ADVISE
    if Stage.TURN in levels and ("untested" in reads or only_advises):
        levels[Stage.TURN] = Level.ADVISE
    declared = f" · enforce: {terms['level']}" if terms["declared"] else ""
    examples = {
        kind: [each for each in listed if "path" not in each or scopes.admits(excepted, each["path"])]
        for kind, listed in (rule["examples"].value or {}).items()
    }
    about = {
        "description": f"{body.description} · why {'✓' if body.plan['why'] else '—'}{declared}",
        "summary": body.summary,
        "examples": examples,
        "needs_change_set": bool(reads & _CHANGE_SET_KINDS),
    }
    by_lines = body.plan["relate"][0]["op"] == "covered" or "trial" in body.plan
    return Rule(
        label=terms["label"],
        levels=levels,
        git_level=terms["git_level"],
        world=body.world,
        paths=body.paths + excepted,
        path_literal=path_literal(body.paths),
        guard=guard,
        reads_text=bool(reads & _TEXT_KINDS),
        reads_history=bool(reads & {"transcript", "sidecar"}),
        compares_lines=by_lines,
        only_additions=by_lines and not body.plan["relate"][0].get("net"),
        defined_at=rule.location,
        source=jsontext.dumps(body.plan),
        notes=jsontext.dumps(about),
    )


def protected_entries(listed: Node, *, git_only: bool, git_level: Level) -> list[ProtectedEntry]:
    entries: list[ProtectedEntry] = []
    for node in (node for node in listed.children() if isinstance(node.value, str)):
        name = re.sub(r"^(\./+)+|/+$", "", path_text(node))
        name = re.sub(r"/(\.?/)+", "/", name).removesuffix("/.")
        patterns = [entry.scope for entry in entries if entry.scope]
        if name in ("", "."):
            node.fault("names no path once it is trimmed")
        elif name.startswith("!") and patterns:
            for earlier in patterns:
                earlier[0].append(glob_row(node, name))
        elif name.startswith("!"):
            node.fault("an exception must follow the pattern that it narrows")
        elif "\\" in name and not re.search(r"[*?\[]", name):
            node.fault(f"'{name}': separate folders with /, not with a backslash")
        else:
            scope = [[glob_row(node, re.sub(r"^~?/|^(\.\./)+", "/", name))]] if re.search(r"[*?\[]", name) else None
            entries.append(ProtectedEntry(name, node.location, git_level, scope, git_only))
    return entries


def waiver(node: Node, labels: list[str]) -> Waiver:
    name, expires = node["rule"].value, node["expires"].value
    known = dict.fromkeys([*labels, *(label.partition("/")[0] for label in labels)])
    if name not in known:
        node["rule"].unknown("rule", name, known)
    try:
        expires = expires if expires is None else datetime.date.fromisoformat(expires).isoformat()
    except ValueError:
        node["expires"].fault("must be a date, as YYYY-MM-DD")
    scope = [glob_clause(node["in"])]
    match = regex(node["match"]) if "match" in node else None
    return Waiver(
        rule=name,
        scope=scope,
        match=match,
        reason=" ".join(node["reason"].value.split()),
        expires=expires,
        defined_at=node.location,
        path_literal=path_literal(scope),
        line_literal=required_text(match or ""),
    )
