"""Code that reads like a pattern, and whose tree no pattern can share."""

import re

from covenant.syntax.languages import SCRIPTS

AstRule = dict[str, object]  # An ast-grep rule object.

_CALL_KINDS = {"python": "call", **dict.fromkeys(SCRIPTS, "call_expression")}
_RUST_CALL = re.compile(
    r"(?P<receiver>(?:\$[A-Z_]+)?\.)?(?P<name>[\w:]+)(?P<bang>!?)\((?P<arguments>(?:\$[$A-Z_]+)?)\)"
)
# There, a macro can hold whole definitions, which a rule about a match's surroundings would not see.
OUTSIDE_MACRO_BRACES: AstRule = {"not": {"inside": {"kind": "token_tree", "regex": r"^\{", "stopBy": "end"}}}
_NAMED_WILDCARD = re.compile(r"\$\$\$[A-Z_][A-Z0-9_]*\b")
_RUST_USE = re.compile(r"use ((?:(?:\w+|\$[A-Z_]+)::){1,5}(?:\w+|\$[A-Z_]+|\*))")


def other_shapes(pattern: str, language: str) -> list[AstRule]:
    call = re.fullmatch(r"(new )?([\w$.]+)\(\$\$\$\)", pattern)
    if call and call[1] and language in SCRIPTS:
        return [{"kind": "new_expression", "has": {"field": "constructor", "pattern": call[2]}}]
    if call and language in _CALL_KINDS:  # With type arguments, or with a generator as the only argument.
        return [{"kind": _CALL_KINDS[language], "has": {"field": "function", "pattern": call[2]}}]
    if call and call[2] in ("exit", "die") and language == "php":
        return [{"kind": "expression_statement, exit_statement", "regex": rf"^{call[2]}\s*;$"}]
    if re.fullmatch(r"[a-z]+[A-Z]\w*", pattern) and language in ("javascript", "tsx"):
        return [{"kind": "property_identifier", "inside": {"kind": "jsx_attribute"}} | token(pattern)]
    package = re.fullmatch(r'import (?:([\w.]+) )?(".*")', pattern)
    if package and language == "go":
        return _go_import(package[1], package[2])
    attribute = re.fullmatch(r"#(!?)\[(\w+)\(([\w:]+)\)\]", pattern)
    if attribute and language == "rust":  # One of a list.
        listed = rf"^#{attribute[1] or '!?'}\[{attribute[2]}\(([^()]*,)?\s*{attribute[3]}\s*[,)]"
        return [{"kind": "attribute_item, inner_attribute_item", "regex": listed}]
    return []


def ruby_class(pattern: str) -> list[AstRule]:
    """Its name is a constant, which ast-grep's spelling of a metavariable is not. So the pattern never parses."""
    head = re.fullmatch(r"(class|module) (\$[A-Z_]+)(?: < ([\w:]+))?(?:[\s;]+\$\$\$[\s;]+end)?", pattern)
    if head is None:
        return []
    parts: list[AstRule] = [{"has": {"field": "name", "pattern": head[2]}}]
    if head[3]:
        parts.append({"has": {"kind": "superclass", "regex": rf"^<\s*(::)?{head[3]}$"}})
    return [{"kind": head[1], "all": parts}]


def comment_that_starts(text: str, kind: str) -> AstRule:
    words = r"\s*".join(map(re.escape, text.split()))
    return {"kind": kind, "regex": rf"^{words}($|\W)"}


def _go_import(name: str | None, path: str) -> list[AstRule]:
    """One of a group, or on its own. Unless it has a name, it may have any."""
    text = string_like(path) if has_wildcard(path) else {"pattern": path}
    parts = [{"has": text | {"field": "path"}}]
    if name:
        parts.append({"has": token(name) | {"field": "name"}})
    spec: AstRule = {"kind": "import_spec", "all": parts}
    return [spec | {"inside": {"kind": "import_spec_list"}}, {"kind": "import_declaration", "has": spec}]


def loose_shapes(pattern: str, language: str) -> list[AstRule]:
    """A call in a macro, which has no tree, or a path in a group. These capture nothing."""
    used = _RUST_USE.fullmatch(pattern)
    if used and language == "rust":
        segments = [re.sub(r"^\\\$.*", r"[\\w:]+", re.escape(each)) for each in used[1].split("::")]
        return [{"kind": "use_declaration", "has": {"field": "argument"} | _use_tree(segments)}]
    if language == "rust":
        return _among_tokens(pattern)
    call = re.fullmatch(r"(\w+)\(\$\$\$[A-Z_]*\)", pattern)
    if call and language in ("c", "cpp"):
        return [{"kind": "preproc_arg", "regex": rf'^([^"/]*[^\w."/>:])?{call[1]}\s*\('}]
    return []


def _use_tree(segments: list[str]) -> AstRule:
    """A group can open after any segment of the path. Each is a regular expression."""
    shapes: list[AstRule] = [{"regex": rf"^(::)?{'::'.join(segments)}(\s+as\s+\w+)?$"}]
    for count in range(1, len(segments)):
        path = {"field": "path", "regex": f"^(::)?{'::'.join(segments[:count])}$"}
        group = {"kind": "use_list", "has": _use_tree(segments[count:])}
        shapes.append({"kind": "scoped_use_list", "all": [{"has": path}, {"has": group}]})
    return {"any": shapes}


def _among_tokens(pattern: str) -> list[AstRule]:
    call = _RUST_CALL.fullmatch(re.sub(r"!$", "!($$$)", pattern))
    if call is None:
        return []
    arguments = _bracketed(call["arguments"])
    *path, name = call["name"].split("::")
    after = arguments
    if call["bang"]:
        after = token("!") | {"precedes": arguments}
    before: AstRule = {"not": {"follows": {"regex": r"^(\.|::|fn)$"}}}
    if call["receiver"]:
        before = {"follows": token(".")}
    for segment in path:
        before = {"follows": token("::") | {"follows": token(segment) | before}}
    shapes = [{"kind": "identifier", "inside": {"kind": "token_tree"}, "precedes": after} | token(name) | before]
    if call["bang"] and not call["receiver"]:  # `$X` alone would stand for one token.
        macro = {"field": "macro", "regex": f"^(std::|core::)?{call['name']}$"}
        shapes.append({"kind": "macro_invocation", "all": [{"has": macro}, {"has": arguments}]})
    return shapes


def token(text: str) -> AstRule:
    return {"regex": f"^{re.escape(text)}$"}


def has_wildcard(string: str) -> bool:
    return "$$$" in string


def string_like(string: str) -> AstRule:
    """In a string, `$$$` stands for any text. Unless each has a name, capitals are text too: `"$$$TODO$$$"`."""
    is_named = "$$$" not in _NAMED_WILDCARD.sub("", string)
    pieces = map(re.escape, _NAMED_WILDCARD.split(string) if is_named else string.split("$$$"))
    return {"regex": f"(?s)^{'.*'.join(pieces)}$"}


def _bracketed(arguments: str) -> AstRule:
    """Any arguments, one, or none."""
    empty = {"regex": r"^.\s*.$"}
    if arguments.startswith("$$$"):
        return {"kind": "token_tree"}
    if arguments:
        separator = token(",") | {"precedes": {"not": {"regex": r"^[\])}]$"}}}
        return {"kind": "token_tree", "not": {"any": [empty, {"has": separator}]}}
    return {"kind": "token_tree", **empty}
