"""From the value of `forbidCode` or `keepCode` to what ast-grep is asked in each language."""

import json
import re
from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from covenant.core.text import well_formed
from covenant.policy.code.fitting import fit, rule_keys
from covenant.policy.code.needed_text import needed_lines, needed_text
from covenant.policy.code.sight import sight_of
from covenant.policy.faults import Node
from covenant.policy.matching import any_regex
from covenant.rules.sources.base import SideName
from covenant.rules.sources.code import CodeQuery
from covenant.syntax.languages import BY_EXTENSION, GRAMMARS, family_of

OWNER = "$OWNER"
CONTENT = "$CONTENT"
_PARTS = ("utils", "constraints")
_ANY_FUNCTION = re.compile(r"\s*def \$\w+\(\$\$\$\w*\):\s*(?:\$\$\$\w*\s*)?")


def compile_queries(code: Node, in_scope: Sequence[str], owing: SideName) -> tuple[CodeQuery, ...]:
    """`code` is a pattern, a rule object, a whole rule, a list of patterns, or of rules that differ in language."""
    is_plain = not isinstance(code.value, dict) and all(isinstance(each.value, str) for each in code.one_or_many())
    queries: list[CodeQuery] = []
    for each in code.children() if isinstance(code.value, list) and not is_plain else [code]:
        languages = _languages(each, in_scope)
        taken = [language for query in queries for language in query.languages if language in languages]
        if taken:
            each.fault(f"is a second rule for {taken[0]}; name each one's `language`, or join them under `any`")
        elif languages:
            queries += _queries(each, languages, owing)
    return tuple(queries)


def _as_rule_object(written: str | list[str] | dict[str, Any]) -> dict[str, Any]:
    if isinstance(written, str):
        return {"pattern": written}
    if isinstance(written, list):
        return {"any": [{"pattern": each} for each in written]}
    return rule_keys(written)


def _languages(code: Node, in_scope: Sequence[str]) -> list[str]:
    if "language" not in code:
        return list(in_scope)
    named: set[str] = set()
    for node in code["language"].one_or_many():
        name = node.value.lower()
        language = name if name in GRAMMARS else BY_EXTENSION.get(name)
        if language is None:
            node.unknown("language", node.value, GRAMMARS)
            return []
        named.update(family_of(language))
    languages = [language for language in in_scope if language in named]
    if in_scope and not languages:
        code["language"].fault("no file of that language is in the rule's scope")
    return languages


def _queries(code: Node, languages: list[str], owing: SideName) -> list[CodeQuery]:
    rule = code
    if "rule" in code:
        rule = code["rule"]
        for key in rule_keys(code.value).keys() - {"rule"}:
            code[key].fault("belongs under `rule`")
    parts = [code[name] for name in _PARTS if name in code]
    written: dict[str, Any] = {part.name: part.value for part in parts}
    written["rule"] = _as_rule_object(rule.value)
    if code.file.startswith("pack "):
        # Fitting takes many runs of ast-grep. The packs need none, which their examples show.
        utils = {name: _in_written_order(util) for name, util in written.get("utils", {}).items()}
        configs = dict.fromkeys(languages, written | {"rule": _in_written_order(written["rule"]), "utils": utils})
    else:
        is_about_return_types = owing == "post" and _names_any_function(written)
        configs = fit(rule, parts, languages, "smart" if is_about_return_types else None)

    only_if = {key: _line_pattern(code["onlyIf"][key]) for key in ("added", "removed", "file", "twice", "near")}
    has_content = owing == "pre" and CONTENT in json.dumps(written)
    literals, sight = needed_text(written), sight_of(written)
    alike: dict[CodeQuery, list[str]] = {}
    for language, config in configs.items():
        as_json = _as_json(config, CONTENT if has_content else OWNER)
        query = CodeQuery((), as_json, literals, has_content=has_content, sight=sight, **only_if)
        lines = needed_lines(written["rule"], language)
        if lines and "onlyIf" not in code:
            richer, poorer = lines
            if owing == "post":
                query = replace(query, added=richer, removed=poorer)
            else:
                query = replace(query, added=poorer, removed=richer)
        alike.setdefault(query, []).append(language)
    return [replace(query, languages=tuple(its_languages)) for query, its_languages in alike.items()]


def _names_any_function(config: dict[str, Any]) -> bool:
    """Nobody forbids every Python function, so such a pattern is about what it leaves out: a return type."""
    if config.keys() != {"rule"} or len(config["rule"]) > 1:
        return False
    patterns = [each.get("pattern") for each in config["rule"].get("any", [config["rule"]])]
    return any(isinstance(each, str) and _ANY_FUNCTION.fullmatch(each) for each in patterns)


def _in_written_order(rule: dict[str, Any]) -> dict[str, Any]:
    """ast-grep has an order of its own, in which a search of all ancestors can come before a cheap test."""
    ordered: dict[str, Any] = {}
    steps: list[dict[str, Any]] = []
    for key, value in rule.items():
        if key == "all":
            steps += map(_in_written_order, value)
        elif key == "any":
            steps.append({key: list(map(_in_written_order, value))})
        elif key in ("not", "inside", "has", "precedes", "follows"):
            steps.append({key: _in_written_order(value)})
        elif key == "matches":
            steps.append({key: value})
        else:
            ordered[key] = value
    if len(steps) > 1:
        return ordered | {"all": steps}
    return ordered | next(iter(steps), {})


def _line_pattern(node: Node) -> str | None:
    if node.value is None:
        return None
    return any_regex(node)


def _as_json(config: dict[str, Any], captured: str) -> str:
    """Without unused utils, which ast-grep would compile all the same. The message carries what is captured."""
    lean = {key: value for key, value in config.items() if key != "utils"}
    unused = dict(config.get("utils", {}))
    used: dict[str, object] = {}
    while True:
        text = json.dumps(lean | {"utils": used}, ensure_ascii=False)
        wanted = [name for name in re.findall(r'"matches": "([^"]*)"', text) if name in unused]
        if not wanted:
            break
        used[wanted[0]] = unused.pop(wanted[0])
    if captured in text:
        text = json.dumps(lean | {"utils": used, "message": captured}, ensure_ascii=False)
    return well_formed(text)
