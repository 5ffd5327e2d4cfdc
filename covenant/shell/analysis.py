"""What a command line would write."""

from __future__ import annotations

from covenant.shell.interpreter import Shell

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping

    from covenant.shell.disk import Disk
    from covenant.shell.effects import Effects


def analyse(command: str, cwd: str, disk: Disk, env: Mapping[str, str]) -> Effects:
    """A variable that neither `env` nor the line sets is unknown. Raises Failure when nesting is too deep."""
    return Shell(disk, env).run_line(command, cwd)
