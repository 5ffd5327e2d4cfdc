"""A pattern for a definition, read as the parts that it must have.

To ast-grep, `void $M() { $$$ }` is a method with nothing else: no `public`, no annotation, no type parameter.
"""

import re

from msgspec import Struct

from covenant.syntax.languages import SCRIPTS
from covenant.syntax.outline import TreeNode, is_first_of_its_kind
from covenant.syntax.shapes import AstRule, token

_DEFINITION = re.compile(
    r"(function|method|constructor|class|interface|struct|enum|trait|record|object|mod|type|static|const|val|var"
    r"|(public_)?field|property|local_variable)_(declaration|definition|item)|export_statement"
)
_MODIFIER_LISTS = ("modifiers", "function_modifiers")
# Where a modifier changes the kind of the node.
_RELATED_KINDS = {
    **{(language, "function_declaration"): "generator_function_declaration" for language in SCRIPTS},
    **{(language, "class_declaration"): "abstract_class_declaration" for language in ("typescript", "tsx")},
}


class ParsedPattern(Struct, frozen=True):
    """A pattern with the code around it."""

    language: str
    context: str
    code: bytes  # The context as it was parsed, with other names for its metavariables.
    variables: dict[str, str]  # By those names.
    tree: list[TreeNode]

    def text(self, node: TreeNode) -> str:
        return self.code[node.start : node.end].decode()


def by_parts(node: TreeNode, parsed: ParsedPattern) -> AstRule | None:
    """None unless the node is a definition, and a rule can pick out each of its parts."""
    if not _DEFINITION.fullmatch(node.kind) and node.kind not in _MODIFIER_LISTS:
        return None
    parts = []
    for previous, child in zip([None, *node.children], node.children, strict=False):
        is_any_code = parsed.variables.get(parsed.text(child), "").startswith("$$$")
        if child.is_missing or child.kind == ";" or is_any_code:
            continue
        part = by_parts(child, parsed) or _whole_part(child, previous, parsed)
        if part is None:
            return None
        if child.field:
            part["field"] = child.field
        parts.append({"has": part})
    kinds = filter(None, [node.kind, _RELATED_KINDS.get((parsed.language, node.kind))])
    return {"kind": ", ".join(kinds), "all": parts}


def _whole_part(node: TreeNode, previous: TreeNode | None, parsed: ParsedPattern) -> AstRule | None:
    """Where the grammar has no field for it, a name is known by its kind, and a value by the `=` before it."""
    text = parsed.text(node)
    if node.kind == "ERROR":
        return None
    if node.kind == text and parsed.language in SCRIPTS:  # There, `get` or `async` can be the definition's name.
        return token(text) | {"not": {"kind": "identifier, property_identifier"}}
    if node.kind == text:  # A keyword or a mark.
        return token(text)
    if parsed.variables.get(text.strip("{}; "), "").startswith("$$$"):  # Any body.
        return {"kind": node.kind}
    if text in parsed.variables:
        part: AstRule = {"pattern": parsed.variables[text]}
    elif re.fullmatch(r"\w+", text, re.ASCII):
        part = token(text)
    elif is_first_of_its_kind(node, parsed.tree):
        return {"pattern": {"context": parsed.context, "selector": node.kind}}
    else:
        return None
    if node.field:
        return part
    if previous and previous.kind in ("=", ":"):
        return part | {"follows": token(previous.kind)}
    return part | {"kind": node.kind}
