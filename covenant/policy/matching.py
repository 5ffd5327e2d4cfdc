"""Compiling the config's patterns: regular expressions, and gitignore patterns into scopes."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from pathspec.patterns.gitignore.spec import GitIgnoreSpecPattern

from covenant.core.patterns import Pattern
from covenant.policy.faults import Node

if TYPE_CHECKING:
    from covenant.core.scopes import Clause, Scope

EVERYTHING: list[Any] = ["", "", True]


def refuse_curly_quotes(node: Node) -> None:
    """An editor that curls quotes makes them part of the value, which would then silently match nothing."""
    if re.fullmatch("[‘“].+[’”]", node.value):
        node.fault("is between typographic quotes; use straight ones")


def regex(node: Node) -> str:
    """The pattern's source, checked."""
    refuse_curly_quotes(node)
    if "\b" in node.value:
        node.fault("holds a backspace, which is what \\b means between double quotes; use single quotes, or \\\\b")
    try:
        Pattern(node.value)
    except ValueError as error:
        hint = "; this is a regular expression, not a glob" if node.value.startswith("*") else ""
        hint = "; write (?i:...) to ignore case" if node.value.startswith("(?i)") else hint
        node.fault(f"is not a valid ECMAScript pattern: {error}{hint}")
        return "()"
    return str(node.value)


def has_group(source: str) -> bool:
    """Whether the pattern has a capturing group."""
    bare = re.sub(r"\\.|\[(?:\\.|[^]\\])*\]", "_", source, flags=re.DOTALL)
    return bool(re.search(r"\((?!\?)|\(\?<(?![=!])", bare))


def glob_row(node: Node, glob: str) -> list[Any]:
    """One gitignore pattern as a row of a clause."""
    try:
        source, admits = GitIgnoreSpecPattern.pattern_to_regex(re.sub(r"^(!?)(\./)+", r"\1/", glob))
    except ValueError:
        source = None
    if source is None:
        node.fault(f"'{glob}' is not a gitignore pattern that can match a path")
        return EVERYTHING
    if re.search(r"(?<!\\)\{[^{}]*,[^{}]*\}", glob):
        node.fault(f"'{glob}': gitignore patterns have no braces; list each pattern")
    # The two spellings in pathspec's output that ECMAScript reads differently.
    source = re.sub(r"(?<!\\)(\[\^?)\]", r"\1\\]", str(source).replace("(?P<ps_d>", "(?:"))
    return [source, "s", admits]


def glob_clause(node: Node) -> Clause:
    for glob in node.one_or_many():
        refuse_curly_quotes(glob)
    rows = [glob_row(glob, glob.value.strip()) for glob in node.one_or_many()]
    return rows if any(admits for *_, admits in rows) or not rows else [EVERYTHING, *rows]


def excepting(node: Node) -> Scope:
    """The scope that leaves out these gitignore patterns, if there are any."""
    rows = [[source, flags, not admits] for source, flags, admits in glob_clause(node)]
    return [[EVERYTHING, *rows]] if rows else []


def regex_scope(node: Node) -> Scope:
    flags = "i" if node["excludeIgnoreCase"].value else ""
    include = [[regex(source), "", True] for source in node["include"].children()]
    exclude = [[regex(source), flags, False] for source in node["exclude"].children()]
    return [(include or [EVERYTHING]) + exclude] if include or exclude else []
