"""A pattern as a rule that asks for one node after another, where ast-grep's own matching falls short.

- It passes over a comment before a name or a metavariable, but not before a larger part, such as a statement.
- Where a grammar needs a semicolon after `$$$` or `$_`, they no longer stand for any statement.
- It lets any node go on after the pattern's has ended, so that `{ return }` matches `{ return value }`.
- It has no wildcard within a string.
- It ends `$$$` at the first node that fits what follows, so that `f($$$, $A)` misses `f(a, b)`.
"""

import re

from covenant.syntax.languages import GRAMMARS
from covenant.syntax.outline import TreeNode
from covenant.syntax.parsed_pattern import ParsedPattern
from covenant.syntax.shapes import AstRule, token

EXITS = ("return", "raise", "throw", "yield", "break", "continue")
_MAX_LEVELS = 40  # ast-grep reads rules of 64, and this one may stand deep within the user's.
_ROOM_FOR_A_COMMENT = re.compile(r"(?:(?<!\$\$\$),|(?<!:):|[([{;])\s*$")
_OPENING, _CLOSING = ("(", "[", "{"), (")", "]", "}")
_WITH_ANY_MARKS = ("token_tree", "array_expression")  # In Rust, `[a, b]` and `[a; b]` are of one kind.
_ONE_NODE = re.compile(r"(?<!\$)\$[A-Z_]")
_ANY_STATEMENT = re.compile(r"(?<=[{)] )(?:\$\$\$\w*|\$_);")


def step_by_step(root: TreeNode, parsed: ParsedPattern) -> AstRule | None:
    """None if the pattern needs no such rule, or has a part that the rule could not ask for."""
    comments = GRAMMARS[parsed.language].comments.split()
    inner = [node for node in parsed.tree if root.start < node.start < node.end <= root.end]
    if not comments or any(node.kind in comments for node in inner):
        return None
    names = re.findall(r"\$\$+[A-Z_]\w*", parsed.context)
    if len(names) > len(set(names)) or parsed.compared.intersection(names):  # The rule could not compare them.
        return None
    is_needed = (
        _ANY_STATEMENT.search(parsed.as_written(root.start, root.end))
        or has_bare_exit(root, parsed)
        or has_a_choice(root, parsed)
        or any(_can_follow_a_comment(node, parsed) for node in inner)
        or any(map(parsed.any_such_string, [root, *inner]))
    )
    if not is_needed:
        return None
    rule = _as_rule(root, parsed, may_go_on=True)
    return rule if _levels(rule) <= _MAX_LEVELS else None


def has_bare_exit(root: TreeNode, parsed: ParsedPattern) -> bool:
    """Such as a `return` with no value, somewhere below this node."""
    for child in root.children:
        is_bare = child.children and parsed.text(child).removesuffix(";") in EXITS
        if is_bare or has_bare_exit(child, parsed):
            return True
    return False


def has_a_choice(root: TreeNode, parsed: ParsedPattern) -> bool:
    """Whether the end of a `$$$`, here or below, has to be searched for, as when a metavariable follows it."""
    follows_any_code = False
    for child in root.children:
        if parsed.is_any_code(child) and " " in parsed.text(child):  # To ast-grep, that is one parameter.
            return True
        if parsed.is_any_code(child):
            follows_any_code = True
        elif follows_any_code and _ONE_NODE.search(parsed.as_written(child.start, child.end)):
            return True
    return any(has_a_choice(child, parsed) for child in root.children)


def _can_follow_a_comment(node: TreeNode, parsed: ParsedPattern) -> bool:
    if not node.children or parsed.text(node).removesuffix(";") in parsed.variables:
        return False
    return bool(_ROOM_FOR_A_COMMENT.search(parsed.as_written(0, node.start)))


def _as_rule(node: TreeNode, parsed: ParsedPattern, *, may_go_on: bool = False) -> AstRule:
    grammar = GRAMMARS[parsed.language]
    comment = {"kind": ", ".join(grammar.comments.split())}
    text = parsed.text(node)
    if parsed.variables.get(text.removesuffix(";")) == "$_":
        return {"pattern": "$_", "not": comment}
    if text in parsed.variables:
        return {"pattern": parsed.variables[text], "not": comment}
    string = parsed.any_such_string(node)
    if string:
        return string
    is_plain_string = node.kind in grammar.strings.split() and not any(name in text for name in parsed.variables)
    if not node.children or node.kind == text or is_plain_string:
        return token(text)

    code = {"pattern": "$_", "not": comment}  # Neither a comment, nor a keyword or a mark.
    no_more: AstRule = code | {"stopBy": "end"}
    may_go_on = may_go_on and node.children[-1].kind not in _CLOSING
    starts_with_any_code = False
    rule: AstRule | None = None
    steps = _steps(node, parsed)
    for previous, child in reversed(list(zip([None, *steps], steps, strict=False))):  # Each asks for the next.
        starts_with_any_code = parsed.is_any_code(child)
        if starts_with_any_code:
            rule = rule and rule | {"stopBy": "end"}
            may_go_on = True
            continue
        step = _as_rule(child, parsed) | {"stopBy": code}
        if previous and _is_right_after_a_mark(child, previous, parsed):
            step["stopBy"] = {"not": comment}
        if rule:
            step["precedes"] = rule
        elif not may_go_on:
            step["any"] = [{"not": {"precedes": no_more}}]
        rule = step
    if rule is None and starts_with_any_code:
        return {"kind": node.kind}
    if rule is None:
        return {"kind": node.kind, "not": {"has": code}}
    del rule["stopBy"]
    if not starts_with_any_code:
        starts_with_a_mark = steps[0] is node.children[0] and not steps[0].kind.isidentifier()
        earlier = {"not": comment, "stopBy": "end"} if starts_with_a_mark else no_more
        rule["all"] = [{"not": {"follows": earlier}}]
    return {"kind": node.kind, "has": rule}


def _is_right_after_a_mark(node: TreeNode, previous: TreeNode, parsed: ParsedPattern) -> bool:
    """A further mark or keyword in front of a metavariable makes other code: `a[:$N]` is not `a[::2]`."""
    is_adjacent = not parsed.code[previous.end : node.start].strip()
    return is_adjacent and previous.kind == parsed.text(previous) and parsed.text(node) in parsed.variables


def _steps(node: TreeNode, parsed: ParsedPattern) -> list[TreeNode]:
    """Without the marks that the node's kind implies. Each would be a regular expression to compile, in every run."""
    steps = []
    for child in node.children:
        text = parsed.text(child)
        is_last = child is node.children[-1]
        is_around = (child is node.children[0] and text in _OPENING) or (is_last and text in _CLOSING)
        is_ending = text == ";" and (is_last or re.search(r"\$\$\$\w*$", parsed.as_written(0, child.start)))
        is_separator = text in (",", ".") and child.field != "operator" and node.kind not in _WITH_ANY_MARKS
        if not (child.is_missing or is_around or is_ending or is_separator):
            steps.append(child)
    return steps


def _levels(value: object) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    if isinstance(value, list):
        return 1 + max(map(_levels, value), default=0)
    return 0
