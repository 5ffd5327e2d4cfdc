"""A pattern as a rule that asks for one node after another, where ast-grep's own matching goes wrong.

That passes over a comment before a name or a metavariable, but not before a larger part, such as a statement. Where a
grammar needs a semicolon after `$$$` or `$_`, they no longer stand for any statement. And it lets any node go on after
the pattern's has ended, so that `{ return }` matches `{ return value }`. Nor has it a wildcard within a string.
"""

import re

from covenant.syntax.definitions import ParsedPattern
from covenant.syntax.languages import GRAMMARS
from covenant.syntax.outline import TreeNode
from covenant.syntax.shapes import AstRule, token

EXITS = ("return", "raise", "throw", "yield", "break", "continue")
_MAX_NODES = 80  # Each nests the rule once more, and ast-grep reads only so many levels.
_ROOM_FOR_A_COMMENT = re.compile(r"(?<!\$\$\$),\s*$|[([{:;]\s*$")
_ANY_STATEMENT = re.compile(r"(?<=[{)] )(?:\$\$\$\w*|\$_);")


def step_by_step(root: TreeNode, parsed: ParsedPattern) -> AstRule | None:
    """None if the pattern needs no such rule, or has a part that the rule could not ask for."""
    comments = GRAMMARS[parsed.language].comments.split()
    inner = [node for node in parsed.tree if root.start < node.start < node.end <= root.end]
    if not comments or len(inner) > _MAX_NODES or any(node.kind in comments for node in inner):
        return None
    names = re.findall(r"\$\$+[A-Z_]\w*", parsed.context)
    if len(names) > len(set(names)):  # The rule could not compare them.
        return None
    is_needed = (
        _ANY_STATEMENT.search(parsed.as_written(root.start, root.end))
        or has_bare_exit(root, parsed)
        or any(_can_follow_a_comment(node, parsed) for node in inner)
        or any(map(parsed.any_such_string, [root, *inner]))
    )
    if is_needed:
        return _as_rule(root, parsed, may_go_on=True)
    return None


def has_bare_exit(root: TreeNode, parsed: ParsedPattern) -> bool:
    """Such as a `return` with no value, somewhere below this node."""
    for child in root.children:
        is_bare = child.children and parsed.text(child).removesuffix(";") in EXITS
        if is_bare or has_bare_exit(child, parsed):
            return True
    return False


def _can_follow_a_comment(node: TreeNode, parsed: ParsedPattern) -> bool:
    if not node.children or parsed.text(node).removesuffix(";") in parsed.variables:
        return False
    return bool(_ROOM_FOR_A_COMMENT.search(parsed.as_written(0, node.start)))


def _as_rule(node: TreeNode, parsed: ParsedPattern, *, may_go_on: bool = False) -> AstRule:
    grammar = GRAMMARS[parsed.language]
    comment = {"kind": ", ".join(grammar.comments.split())}
    text = parsed.text(node)
    if parsed.variables.get(text.removesuffix(";")) == "$_":
        return {"not": comment}
    if text in parsed.variables:
        return {"pattern": parsed.variables[text], "not": comment}
    string = parsed.any_such_string(node)
    if string:
        return string
    is_plain_string = node.kind in grammar.strings.split() and not any(name in text for name in parsed.variables)
    if not node.children or node.kind == text or is_plain_string:
        return token(text)

    filler = {"any": [comment, {"regex": r"^[,;\s]*$"}]}
    # From the last child to the first, each asks for the next.
    rule: AstRule | None = None
    starts_with_any_code = False
    for child in reversed(node.children):
        follows_any_code = re.search(r"\$\$\$\w*$", parsed.as_written(0, child.start))
        if child.is_missing or (parsed.text(child) == ";" and (rule is None or follows_any_code)):
            continue
        starts_with_any_code = parsed.variables.get(parsed.text(child).removesuffix(";"), "").startswith("$$$")
        if starts_with_any_code:
            rule = rule and rule | {"stopBy": "end"}
            may_go_on = True
            continue
        is_closing = child.kind in (")", "]", "}")
        following: AstRule = {}
        if rule:
            following = {"precedes": rule}
        elif not (may_go_on or is_closing):
            following = {"any": [{"not": {"precedes": {"not": filler, "stopBy": "end"}}}]}
        rule = _as_rule(child, parsed) | following | {"stopBy": {"not": filler if is_closing else comment}}
    if rule is None:
        return {"kind": node.kind}
    del rule["stopBy"]
    if not starts_with_any_code:
        rule["all"] = [{"not": {"follows": {"not": comment, "stopBy": "end"}}}]
    return {"kind": node.kind, "has": rule}
