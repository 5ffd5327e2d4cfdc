"""What a command line would write."""

from __future__ import annotations

from covenant.shell.interpreter import Shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from covenant.shell.effects import Effects
    from covenant.shell.tree import Tree


def analyse(command: str, cwd: str, tree: Tree, env: Mapping[str, str]) -> Effects:
    """A variable that neither `env` nor the line sets is unknown. Raises Failure when nesting is too deep."""
    return Shell(tree, env).run_line(command, cwd)
