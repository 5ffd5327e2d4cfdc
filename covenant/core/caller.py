"""The process that asked for a verdict. In a resident's worker, that is another one."""

import os

from covenant.core.errors import NeedsCaller

_program_variables: dict[str, str] | None = None


def stand_in(program_variables: dict[str, str]) -> None:
    """From here on, this process works for a caller elsewhere."""
    global _program_variables
    _program_variables = program_variables


def require() -> None:
    """Say that the work needs the caller's own process: its terminal, its rights or all of its variables.

    A resident then hands the call back, and it starts again. So call this before anything is recorded or used up.
    """
    if _program_variables is not None:
        raise NeedsCaller


def program_environment() -> dict[str, str]:
    """The variables for a program that judging starts, such as git. `os.environ` is only there to be read."""
    if _program_variables is None:
        return dict(os.environ)
    return dict(_program_variables)
