"""A pattern for a definition, read as the parts that it must have.

To ast-grep, `void $M() { $$$ }` is a method with nothing else: no `public`, no annotation, no type parameter.
"""

import re

from covenant.syntax.languages import SCRIPTS
from covenant.syntax.outline import TreeNode, is_first_of_its_kind
from covenant.syntax.parsed_pattern import ParsedPattern
from covenant.syntax.shapes import AstRule, token
from covenant.syntax.stepwise import has_a_choice, step_by_step

_DEFINITION = re.compile(
    r"(function|method|constructor|class|interface|struct|enum|trait|impl|record|object|mod|type|static|const|val|var"
    r"|let|lexical|(public_)?field|property|(local_)?variable|use)_(declaration|definition|item)"
    r"|export_statement|variable_declarator|(var|const)_spec|import_specifier|(singleton_)?method|class|module"
)
_MODIFIER_LISTS = ("modifiers", "function_modifiers")
# These may have more members than the pattern names, provided that it names one.
_LISTS = re.compile(
    r"import_clause|named_imports|class_heritage|implements_clause|super_interfaces|class_interface_clause"
    r"|throws|(type|base|attribute)_list"
)
# Any of these may come first after the colon.
_BASES = ("inheritance_specifier", "delegation_specifier")
# With this word, it is another thing. Importing only a type is often the way to keep a rule.
_OTHER_MEANINGS = {"import_statement": "type", "impl_item": "for"}
_TUPLE_FIELDS = "ordered_field_declaration_list"
# Where a modifier changes the kind of the node.
_RELATED_KINDS = {
    **{(language, "function_declaration"): "generator_function_declaration" for language in SCRIPTS},
    **{(language, "class_declaration"): "abstract_class_declaration" for language in ("typescript", "tsx")},
}
_BODY_KINDS = {("csharp", "block"): "block, arrow_expression_clause"}


def by_parts(node: TreeNode, parsed: ParsedPattern) -> AstRule | None:
    """None unless the node is a definition, and a rule can pick out each of its parts."""
    if not _may_have_more(node, parsed):
        return None
    parts: list[AstRule] = []
    mark = _OTHER_MEANINGS.get(node.kind)
    if mark and not _has(node, mark):
        parts.append({"not": {"has": token(mark)}})
    has_empty_body = parsed.language == "ruby" and _has(node, "end") and not _has(node, "body_statement")
    if has_empty_body:
        parts.append({"not": {"has": {"kind": "body_statement"}}})
    for previous, child in zip([None, *node.children], node.children, strict=False):
        if child.is_missing or child.kind in (";", ",") or parsed.is_any_code(child):
            continue
        is_listed = child.kind in _BASES or _LISTS.fullmatch(node.kind)
        # Of the children that share a field, ast-grep looks only at the first.
        field = child.field if child is next(each for each in node.children if each.field == child.field) else None
        part = by_parts(child, parsed) or _whole_part(child, field, None if is_listed else previous, parsed)
        if part is None:
            return None
        if field:
            part["field"] = field
        parts.append({"has": part})
    kinds = filter(None, [node.kind, _RELATED_KINDS.get((parsed.language, node.kind))])
    return {"kind": ", ".join(kinds), "all": parts}


def in_a_group(node: TreeNode, parsed: ParsedPattern) -> AstRule | None:
    """For a Go variable: the same within `var (...)`."""
    if parsed.language != "go" or node.kind != "var_declaration":
        return None
    spec = by_parts(node.children[-1], parsed)
    return spec and spec | {"inside": {"kind": "var_spec_list"}}


def with_a_body(node: TreeNode, language: str) -> AstRule:
    """What a pattern that ends with a semicolon rules out."""
    braces: AstRule = {"regex": r"\}$"}
    if language == "rust" and node.kind == "struct_item" and not _has(node, _TUPLE_FIELDS):
        return {"any": [braces, {"has": {"kind": _TUPLE_FIELDS}}]}
    return braces


def _may_have_more(node: TreeNode, parsed: ParsedPattern) -> bool:
    if node.kind in _MODIFIER_LISTS:
        return True
    members = [each for each in node.children if each.kind != parsed.text(each) and not parsed.is_any_code(each)]
    places = [
        (each.kind, each.field) for each in members if any(name in parsed.text(each) for name in parsed.variables)
    ]
    if len(places) > len(set(places)):  # `$A, $B` asks for two, but as parts one could be both.
        return False
    if _LISTS.fullmatch(node.kind) or node.field == "superclasses":
        return bool(members)
    if node.kind == "import_statement":
        return _has(node, "import_clause")
    if node.kind == "import_declaration":
        return parsed.language == "swift"
    return bool(node.children and _DEFINITION.fullmatch(node.kind))


def _has(node: TreeNode, kind: str) -> bool:
    return any(child.kind == kind for child in node.children)


def _whole_part(node: TreeNode, field: str | None, previous: TreeNode | None, parsed: ParsedPattern) -> AstRule | None:
    """Where the grammar has no field for it, a name is known by its kind, and a value by the `=` before it."""
    text = parsed.text(node)
    if node.kind == "ERROR":
        return None
    if node.kind == text and parsed.language in SCRIPTS:  # There, `get` or `async` can be the definition's name.
        return token(text) | {"not": {"kind": "identifier, property_identifier"}}
    if node.kind == text:  # A keyword or a mark.
        return token(text)
    content = parsed.variables.get(text.strip("(){}; "), "")
    if content.startswith("$$$") and content not in parsed.compared:  # Any body, or any parameters.
        return {"kind": _BODY_KINDS.get((parsed.language, node.kind), node.kind)}
    string = parsed.any_such_string(node)
    if string:
        return string
    stepwise = step_by_step(node, parsed) if has_a_choice(node, parsed) else None
    if stepwise:
        return stepwise
    if text in parsed.variables:
        part: AstRule = {"pattern": parsed.variables[text]}
    elif re.fullmatch(r"\w+", text, re.ASCII):
        part = token(text)
    elif is_first_of_its_kind(node, parsed.tree):
        return {"pattern": {"context": parsed.context, "selector": node.kind}}
    else:
        return None
    if field:
        return part
    if previous and previous.kind in ("=", ":", "->"):
        return part | {"follows": token(previous.kind)}
    return part | {"kind": node.kind}
