"""Code that reads like a pattern, and whose tree no pattern can share."""

import re

from covenant.syntax.languages import SCRIPTS

AstRule = dict[str, object]  # An ast-grep rule object.

_CALL_KINDS = {"python": "call", **dict.fromkeys(SCRIPTS, "call_expression")}
_RUST_CALL = re.compile(r"(?P<receiver>\$[A-Z_]+\.)?(?P<name>[\w:]+)(?P<bang>!?)\((?P<arguments>(?:\$[$A-Z_]+)?)\)")


def other_shapes(pattern: str, language: str) -> list[AstRule]:
    call = re.fullmatch(r"(new )?([\w$.]+)\(\$\$\$\)", pattern)
    if call and call[1] and language in SCRIPTS:
        return [{"kind": "new_expression", "has": {"field": "constructor", "pattern": call[2]}}]
    if call and language in _CALL_KINDS:  # With type arguments, or with a generator as the only argument.
        return [{"kind": _CALL_KINDS[language], "has": {"field": "function", "pattern": call[2]}}]
    package = re.fullmatch(r'import (".*")', pattern)
    if package and language == "go":  # One of a group.
        grouped = {"kind": "import_spec", "inside": {"kind": "import_spec_list"}}
        return [grouped | {"has": {"field": "path", "pattern": package[1]}}]
    return []


def loose_shapes(pattern: str, language: str) -> list[AstRule]:
    """A call in a macro, which has no tree. These capture nothing, so they are for a pattern that is the whole rule."""
    if language == "rust":
        return _among_tokens(pattern)
    call = re.fullmatch(r"(\w+)\(\$\$\$[A-Z_]*\)", pattern)
    if call and language in ("c", "cpp"):
        return [{"kind": "preproc_arg", "regex": rf'^([^"/]*[^\w."/>:])?{call[1]}\s*\('}]
    return []


def _among_tokens(pattern: str) -> list[AstRule]:
    call = _RUST_CALL.fullmatch(pattern)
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
        macro = {"field": "macro", "regex": f"^{call['name']}$"}
        shapes.append({"kind": "macro_invocation", "all": [{"has": macro}, {"has": arguments}]})
    return shapes


def token(text: str) -> AstRule:
    return {"regex": f"^{re.escape(text)}$"}


def _bracketed(arguments: str) -> AstRule:
    """Any arguments, one, or none."""
    empty = {"regex": r"^.\s*.$"}
    if arguments.startswith("$$$"):
        return {"kind": "token_tree"}
    if arguments:
        separator = token(",") | {"precedes": {"not": {"regex": r"^[\])}]$"}}}
        return {"kind": "token_tree", "not": {"any": [empty, {"has": separator}]}}
    return {"kind": "token_tree", **empty}
