"""Which function models which program. A model is given an invocation, and reports to it what would happen."""

from collections.abc import Callable

from covenant.shell.invocation import Invocation

Model = Callable[[Invocation], None]

PROGRAMS: dict[str, Model] = {}
GIT_COMMANDS: dict[str, Model] = {}


def program(names: str) -> Callable[[Model], Model]:
    """Register a function as the model of these programs, whose names are parted by blanks."""
    return _registrar(PROGRAMS, names)


def git_command(names: str) -> Callable[[Model], Model]:
    """Register a function as the model of these subcommands of git."""
    return _registrar(GIT_COMMANDS, names)


def _registrar(table: dict[str, Model], names: str) -> Callable[[Model], Model]:
    def register(model: Model) -> Model:
        table.update(dict.fromkeys(names.split(), model))
        return model

    return register
