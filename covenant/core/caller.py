"""The process that asked for a verdict. Usually it is this one; in a resident's worker it is another.

Either way `os.environ` holds the caller's variables. Read them when they are needed, and never at import.
"""

import os


def write_all(descriptor: int, data: bytes) -> None:
    view = memoryview(data)
    while view:
        view = view[os.write(descriptor, view) :]


class Caller:
    """This very process."""

    def given_input(self, seconds: float | None) -> bytes | None:
        """The caller's input, if it is not to be read from this process's own."""
        return None

    def require(self) -> None:
        pass

    def program_environment(self) -> dict[str, str]:
        return dict(os.environ)

    def is_terminal(self, descriptor: int) -> bool:
        return os.isatty(descriptor)

    def write(self, descriptor: int, data: bytes) -> None:
        write_all(descriptor, data)

    def before_storing(self) -> None:
        """State is about to change, so the call cannot simply start again if this process is lost."""

    def may_record(self) -> bool:
        """False if another process has recorded this call."""
        return True


current = Caller()


def require() -> None:
    """Say that the work needs the caller's own process: its terminal, its rights or all of its variables.

    A resident then hands the call back, and it starts again. So call this before anything is recorded or used up.
    """
    current.require()


def program_environment() -> dict[str, str]:
    """The variables for a program that judging starts, such as git."""
    return current.program_environment()
