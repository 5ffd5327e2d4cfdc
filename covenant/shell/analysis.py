"""What a command line would write, read and run."""

from collections.abc import Mapping

from covenant.shell.disk import Disk
from covenant.shell.effects import Effects
from covenant.shell.interpreter import Interpreter


def analyse(command: str, cwd: str, disk: Disk | None, env: Mapping[str, str]) -> Effects:
    """A variable that neither `env` nor the line sets is unknown. Raises Failure when nesting is too deep."""
    return Interpreter(disk, env).run_line(command, cwd)
