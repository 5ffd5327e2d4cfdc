"""A pattern together with its syntax tree."""

import re

from msgspec import Struct

from covenant.syntax.languages import GRAMMARS
from covenant.syntax.outline import TreeNode
from covenant.syntax.shapes import AstRule, has_wildcard, string_like

_ANY_CODE = re.compile(r"\$\$\$(?:[A-Z_][A-Z0-9_]*)?(?:;|:? \$\$[$_])?")


class ParsedPattern(Struct, frozen=True):
    """A pattern with the code around it."""

    language: str
    context: str
    code: bytes  # The context as it was parsed, with other names for its metavariables.
    variables: dict[str, str]  # By those names.
    tree: list[TreeNode]
    compared: frozenset[str]  # Each `$$$NAME` that has to be captured, which only ast-grep's own matching does.

    def text(self, node: TreeNode) -> str:
        return self.code[node.start : node.end].decode()

    def as_written(self, start: int, end: int) -> str:
        text = self.code[start:end].decode()
        for parsable in sorted(self.variables, key=len, reverse=True):
            text = text.replace(parsable, self.variables[parsable])
        return text

    def is_any_code(self, node: TreeNode) -> bool:
        """Whether it is `$$$`, with or without a name. As a parameter, it may have been given a type or a name."""
        return bool(_ANY_CODE.fullmatch(self.as_written(node.start, node.end)))

    def any_such_string(self, node: TreeNode) -> AstRule | None:
        """For a string with `$$$` in it, or with a `$NAME` that is only a piece of its text, and so means itself."""
        if node.kind not in (*GRAMMARS[self.language].strings.split(), "system_lib_string"):
            return None
        written = self.as_written(node.start, node.end)
        inner = [self.text(each) for each in self.tree if node.start < each.start < node.end]
        if written == self.text(node) and "$$$" not in written:
            return None
        if any(not has_wildcard(self.variables[text]) for text in inner if text in self.variables):
            return None
        return string_like(written) | {"kind": node.kind}
