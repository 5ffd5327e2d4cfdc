"""Text without which a file can have no match of an ast-grep rule, and so need not be parsed."""

import re
from typing import Any

from covenant.policy.literals import required_choices
from covenant.syntax.languages import SCRIPTS
from covenant.syntax.patterns import METAVARIABLE
from covenant.syntax.reach import DELIMITERS

Groups = list[tuple[str, ...]]  # A file with a match holds one string of each.

_MAX_GROUPS = 4
_AS_BRACES = ("do", "end")  # In Ruby, a block has these or braces.
_RELATIONS = ("has", "inside", "precedes", "follows")
# Syntax of Rust's patterns that ECMAScript would read in another way.
_RUST_ONLY = re.compile(r"\(\?(?!:)|\[\^?\]|\[[^\]]*\[|\\[bxU]\{|\\[<>pPU]")
_ANY_CALL = re.compile(r"(\w+(?:\.\w+)*)\(\$\$\$\)")
# In these, a call is one wherever it stands, and ECMAScript can read the pattern of their delimiters.
_WITHOUT_MACROS = ("python", "go", "java", *SCRIPTS)
# What can make the name on another line part of a longer one. Starting at the dot makes it many times as quick.
_LONGER_NAME = r"\.(?:(?<=^[ \t]*\??\.)|[ \t]*(?:$|//|#))"


def needed_lines(rule: dict[str, Any], language: str) -> tuple[str, str] | None:
    """Patterns for the lines that differ: on the side that has a match more than the other, and on that other side.

    Unless one of them is met, the sides have the same matches. This is known only of a plain call with any arguments.
    """
    call = _ANY_CALL.fullmatch(_pattern_text(rule))
    if not call or rule.keys() != {"pattern"} or language not in _WITHOUT_MACROS:
        return None
    words = call[1].split(".")
    far_reaching = f"{DELIMITERS[language]}|{_LONGER_NAME}"
    return "|".join([*words, far_reaching]), far_reaching


def needed_text(config: dict[str, Any]) -> tuple[tuple[str, ...], ...]:
    """For a whole rule, as its author wrote it. The rarest group is first."""
    groups = _groups(config["rule"], config.get("utils", {}))
    variables = METAVARIABLE.findall(_pattern_text(config["rule"]))
    for name, constraint in config.get("constraints", {}).items():
        if f"${name}" in variables:
            groups += _groups(constraint, config.get("utils", {}))
    return tuple(_rarest_first(groups)[:_MAX_GROUPS])


def _groups(rule: dict[str, Any], utils: dict[str, Any]) -> Groups:
    code = METAVARIABLE.sub(" ", _pattern_text(rule))
    groups: Groups = [(word,) for word in re.findall(r"\w+", code) if word not in _AS_BRACES]
    if "regex" in rule and not _RUST_ONLY.search(rule["regex"]):
        groups.append(tuple(required_choices(rule["regex"]) or ()))
    for part in (*rule.get("all", ()), *(rule[key] for key in _RELATIONS if key in rule)):
        groups += _groups(part, utils)
    if rule.get("matches") in utils:
        others = {name: util for name, util in utils.items() if name != rule["matches"]}  # It can refer to itself.
        groups += _groups(utils[rule["matches"]], others)
    branches = [_rarest_first(_groups(branch, utils)) for branch in rule.get("any", ())]
    if all(branches):
        groups.append(tuple(dict.fromkeys(literal for branch in branches for literal in branch[0])))
    return [group for group in groups if group]


def _pattern_text(rule: dict[str, Any]) -> str:
    """Empty unless all of its words have to be in a match."""
    pattern = rule.get("pattern", "")
    if isinstance(pattern, str):
        return pattern
    if "selector" in pattern or pattern.get("strictness", "smart") not in ("smart", "cst"):
        return ""
    return str(pattern["context"])


def _rarest_first(groups: Groups) -> Groups:
    return sorted(dict.fromkeys(groups), key=lambda group: (-min(map(len, group)), len(group)))
