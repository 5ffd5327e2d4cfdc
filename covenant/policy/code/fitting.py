"""Fitting an ast-grep rule to each language of its scope, and telling what fits none."""

import difflib
import functools
import mmap
import operator
import re
from collections import Counter
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from covenant.policy.code.constraints import guided
from covenant.policy.code.slips import report_idle_constraints, report_slips
from covenant.policy.faults import Node
from covenant.syntax import astgrep
from covenant.syntax.patterns import METAVARIABLE, readings
from covenant.syntax.shapes import OUTSIDE_MACRO_BRACES, AstRule, loose_shapes

_NOTHING: AstRule = {"any": []}
_INNER_RULES = ("not", "has", "inside", "precedes", "follows", "stopBy")
_WHOLE_RULE_KEYS = "language utils constraints onlyIf id message note severity url metadata fix transform".split()
_KINDS_TRIED = 5


def rule_keys(mapping: dict[str, Any]) -> dict[str, Any]:
    """Without those of a whole rule, which may stand beside them to save a level."""
    return {key: value for key, value in mapping.items() if key not in _WHOLE_RULE_KEYS}


def fit(
    rule: Node, parts: Sequence[Node], languages: Sequence[str], strictness: str | None
) -> dict[str, dict[str, Any]]:
    """For each language in which the rule can match: it, with its `parts`, which are `utils` and `constraints`.

    A pattern or kind that one language lacks matches nothing there. One that all lack is a fault.
    """
    report_idle_constraints(rule, parts)
    if report_slips(rule, parts, languages):
        return {}
    uses = sum((_uses_of_runs(each.value) for each in (rule, *parts)), Counter[str]())
    compared = frozenset(name for name, count in uses.items() if count > 1)
    fitters = [_Fitter(language, strictness, compared) for language in languages]
    configs = {}
    objections = []
    with ThreadPoolExecutor() as pool:  # Each waits for a few runs of ast-grep.
        fitted = list(pool.map(lambda fitter: fitter.whole(rule, parts), fitters))
    for fitter, (config, objection) in zip(fitters, fitted, strict=True):
        if objection:
            objections.append(objection)
        elif not _is_void(config["rule"]):
            configs[fitter.language] = config

    misfits = [node for path, node in fitters[0].misfits.items() if all(path in each.misfits for each in fitters)]
    for node in misfits:
        _report(node, languages)
    if not configs and not misfits:
        rule.fault(_in_our_words(objections[0]) if objections else f"can match nothing in {_named(languages)}")
    return configs


class _Fitter:
    def __init__(self, language: str, strictness: str | None, compared: frozenset[str]) -> None:
        self.language = language
        self._strictness = strictness  # For a pattern that names none.
        self._compared = compared
        self.misfits: dict[tuple[str | int, ...], Node] = {}
        self._unknown_kinds: set[str] = set()

    def whole(self, rule: Node, parts: Sequence[Node]) -> tuple[dict[str, Any], str | None]:
        """ast-grep names one unknown kind at a time."""
        is_loose = not parts and _asks_only_where(rule.value)
        while True:
            config: dict[str, Any] = {"rule": self._fitted(rule, is_loose=is_loose)}
            for part in parts:
                config[part.name] = {each.name: self._fitted(each) for each in part.children()}
            config["rule"] = guided(config["rule"], config.get("constraints", {}))
            if isinstance(rule.value, str) and rule.value.isprintable() and _has_code(rule.value):
                return config, None  # Reading the pattern has shown all that asking again would.
            objection = astgrep.objection(self.language, config)
            unknown = re.search(r"Kind `(.*)` is invalid", objection or "")
            if not unknown or unknown[1] in self._unknown_kinds:
                return config, objection
            self._unknown_kinds.add(unknown[1])

    def _fitted(self, rule: Node, *, is_loose: bool = False) -> AstRule:
        """If it is loose, a match need not be the pattern's own node, nor capture anything."""
        if isinstance(rule.value, str):
            return self._pattern(rule, is_loose=True)
        if isinstance(rule.value, list):
            return {"any": [self._pattern(each, is_loose=True) for each in rule.children()]}
        fitted = rule_keys(rule.value)
        first = []  # ast-grep tries these before the other keys, which can depend on what they capture.
        if "pattern" in rule:
            del fitted["pattern"]
            first.append(self._pattern(rule["pattern"], is_loose=is_loose))
        if self._unknown_kinds & set(re.findall(r"\w+", rule["kind"].value or "")):
            del fitted["kind"]
            first.append(self._misfit(rule["kind"]))
        if is_loose and "not" in rule and self.language == "rust":
            first.append(OUTSIDE_MACRO_BRACES)
        for key in _INNER_RULES:
            if isinstance(rule[key].value, dict):
                fitted[key] = self._fitted(rule[key])
        if "any" in rule:
            fitted["any"] = [self._fitted(each, is_loose=is_loose) for each in rule["any"].children()]
        if first or "all" in rule:
            fitted["all"] = first + [self._fitted(each) for each in rule["all"].children()]
        return fitted

    def _pattern(self, pattern: Node, *, is_loose: bool = False) -> AstRule:
        if "selector" in pattern:  # Its author has said how to read it.
            if pattern["selector"].value in self._unknown_kinds:
                return self._misfit(pattern["selector"])
            return {"pattern": pattern.value}
        code = pattern["context"].value or pattern.value
        found = readings(code, self.language, pattern["strictness"].value or self._strictness, self._compared)
        if not found:
            return self._misfit(pattern)
        if is_loose and isinstance(pattern.value, str):
            return {"any": found + loose_shapes(code.strip().removesuffix(";"), self.language)}
        return {"any": found}

    def _misfit(self, node: Node) -> AstRule:
        self.misfits[node.path] = node
        return _NOTHING


def _uses_of_runs(rule: object) -> Counter[str]:
    """For each `$$$NAME`, the most patterns with it that one match can depend on."""
    if isinstance(rule, list):  # Of these, one is enough.
        return functools.reduce(operator.or_, map(_uses_of_runs, rule), Counter())
    if isinstance(rule, dict):
        own = rule_keys(rule)
        parts = [*own.pop("all", ()), *own.values()]
        return sum(map(_uses_of_runs, parts), Counter())
    return Counter(set(re.findall(r"\$\$\$[A-Z][A-Z0-9_]*", str(rule))))


def _asks_only_where(rule: object) -> bool:
    """Whether the rule asks nothing about a match of its patterns but what that is inside of."""
    if not isinstance(rule, dict):
        return False
    own = rule_keys(rule)
    if "not" in own and own["not"].keys() != {"inside"}:
        return False
    captures = [name for name in METAVARIABLE.findall(str(own)) if name.strip("$_")]
    if ("inside" in own or "not" in own) and len(captures) > len(set(captures)):
        return False
    return own.keys() <= {"pattern", "any", "inside", "not"} and all(map(_asks_only_where, own.get("any", [])))


def _has_code(pattern: str) -> bool:
    return bool(METAVARIABLE.sub("", pattern).strip(" ;"))


def _is_void(rule: dict[str, Any]) -> bool:
    if "any" in rule and all(map(_is_void, rule["any"])):
        return True
    needed = [rule[key] for key in ("has", "inside", "precedes", "follows") if key in rule]
    return any(map(_is_void, needed + rule.get("all", [])))


def _report(node: Node, languages: Sequence[str]) -> None:
    if node.name not in ("kind", "selector"):
        advice = "write one whole expression, statement or definition, with $NAME for a part and $$$ for several"
        advice += ", or use a regular expression with `within: code`"
        if isinstance(node.path[-1], int) and node.value.count("(") != node.value.count(")"):
            advice = "in a [list], quote a pattern that holds a comma"
        node.fault(f"does not parse as {_named(languages)}; {advice}")
        return
    near = _nearest_kind(node.value, languages)
    advice = f"did you mean '{near}'?" if near else "`ast-grep run --debug-query=ast` shows the kinds of a pattern"
    node.fault(f"unknown kind '{node.value}' in {_named(languages)}; {advice}")


def _nearest_kind(kind: str, languages: Sequence[str]) -> str | None:
    """ast-grep cannot list its kinds. But their names stand in the program, and it can say whether a name is one."""
    with open(astgrep.program(), "rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as program:
        names = set(re.findall(re.escape(kind[:2].lower().encode()) + rb"[a-z_]{1,40}(?=\0)", program))
    for name in difflib.get_close_matches(kind, [name.decode() for name in names], _KINDS_TRIED):
        if any(astgrep.objection(language, {"rule": {"kind": name}}) is None for language in languages):
            return str(name)
    return None


def _in_our_words(objection: str) -> str:
    if "set of AST kinds" in objection:
        return "needs a `kind` or a `pattern` with some code in it, to say which nodes can match"
    if "Undefined meta var `$" in objection:
        return "under `constraints`, write a name without its $"
    return f"is not a valid ast-grep rule: {objection}"


def _named(languages: Sequence[str]) -> str:
    if len(languages) > 5:
        return "any language"
    return " or ".join(languages)
