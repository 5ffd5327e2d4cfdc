"""Compiling a config's protected entries and waivers."""

import datetime
import re

from msgspec.structs import replace

from covenant.core.verdict import Level
from covenant.policy.faults import Node
from covenant.policy.literals import all_required
from covenant.policy.matching import glob_clause, glob_row, path_text, regex
from covenant.policy.model import ProtectedEntry, Waiver
from covenant.policy.shortcuts import required_in_paths


def protected_entries(listed: Node, *, git_only: bool, git_level: Level) -> list[ProtectedEntry]:
    entries: list[ProtectedEntry] = []
    for item in listed.children():
        node = item
        if isinstance(item.value, dict):
            node = item["path"]
        if not isinstance(node.value, str):
            continue
        name = _normalised(path_text(node))
        entry = ProtectedEntry(name, item.location, git_level, git_only=git_only)
        if item["enforce"].value in list(Level):
            entry = replace(entry, level=Level(item["enforce"].value))
        if isinstance(item["why"].value, str):
            entry = replace(entry, why=" ".join(item["why"].value.split()))
        if name in ("", "."):
            node.fault("names no path once it is trimmed")
        elif name.startswith("!") and "enforce" in item:
            item["enforce"].fault("an exception has no level; to give this path another, list it again below")
        elif name.startswith("!"):
            entries = _with_exception(entries, node, name)
        elif re.search(r"[*?\[]", name):
            anchored = re.sub(r"^~?/|^(\.\./)+", "/", name)
            clause = (glob_row(node, anchored),)
            entries.append(replace(entry, scope=(clause,)))
        elif "\\" in name:
            node.fault(f"'{name}': separate folders with /, not with a backslash")
        else:
            entries.append(entry)
    return entries


def _normalised(entry: str) -> str:
    trimmed = re.sub(r"^(\./+)+|/+$", "", entry)
    return re.sub(r"/(\.?/)+", "/", trimmed).removesuffix("/.")


def _with_exception(entries: list[ProtectedEntry], node: Node, glob: str) -> list[ProtectedEntry]:
    """An exception narrows each pattern above it."""
    if not any(entry.scope for entry in entries):
        node.fault("an exception must follow the pattern that it narrows")
        return entries
    row = glob_row(node, glob)
    narrowed = []
    for entry in entries:
        if entry.scope:
            (clause,) = entry.scope
            narrowed.append(replace(entry, scope=((*clause, row),)))
        else:
            narrowed.append(entry)
    return narrowed


def waiver(node: Node, labels: list[str]) -> Waiver:
    """`labels` are those of the rules that it may name. It may also name a whole pack."""
    name = node["rule"].value
    packs = [label.partition("/")[0] for label in labels]
    known = dict.fromkeys([*labels, *packs])
    if name not in known:
        node["rule"].unknown("rule", name, known)
    scope = (glob_clause(node["in"]),)
    match = None
    if "match" in node:
        match = regex(node["match"])
    return Waiver(
        rule=name,
        scope=scope,
        match=match,
        reason=" ".join(node["reason"].value.split()),
        expires=_date(node["expires"]),
        defined_at=node.location,
        required=required_in_paths(scope[0]) + all_required(match or ""),
    )


def _date(node: Node) -> str | None:
    if node.value is None:
        return None
    try:
        return datetime.date.fromisoformat(node.value).isoformat()
    except ValueError:
        node.fault("must be a date, as YYYY-MM-DD")
        return None
