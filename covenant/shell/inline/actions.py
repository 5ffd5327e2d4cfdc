"""What a library function does to the paths that it is given. The same few serve every language."""

from collections.abc import Callable

from covenant.shell.invocation import Invocation
from covenant.shell.overlay import basename
from covenant.shell.programs import copies
from covenant.shell.programs.archives import extract, members


def _into(call: Invocation, source: str, target: str) -> str:
    if call.is_folder(target):
        return f"{target}/{basename(source)}"
    return target


def _unpack(call: Invocation, archive: str, folder: str) -> None:
    extract(call, members(call, archive), folder)


ON_ONE: dict[str, Callable[[Invocation, str], None]] = {
    "write": lambda call, name: call.write(name),
    "change": lambda call, name: call.change(name),
    "remove": lambda call, name: call.remove(name),
    "remove-tree": lambda call, name: call.remove(name, recursive=True),
    "make-folder": lambda call, name: call.make_folder(name),
    "shell": lambda call, code: call.run_script(code),
}
ON_TWO: dict[str, Callable[[Invocation, str, str], None]] = {
    "copy": lambda call, source, target: copies.copy_file(call, source, _into(call, source, target)),
    "copy-tree": copies.copy_tree,
    "move": lambda call, source, target: copies.move_tree(call, source, _into(call, source, target)),
    "rename": copies.move_tree,
    "link": lambda call, source, target: copies.make_link(call, source, target, symbolic=False),
    "symlink": lambda call, source, target: copies.make_link(call, source, target, symbolic=True),
    "write-second": lambda call, _, target: call.write(target),
    "unpack": _unpack,
}


def by_name(table: dict[str, str]) -> dict[str, str]:
    """From each action with the functions that perform it, to each function with its action."""
    return {name: action for action, names in table.items() for name in names.split()}


def perform(call: Invocation, action: str, firsts: list[str], seconds: list[str]) -> None:
    """For every value that each argument may have."""
    if action in ("copy", "copy-tree"):
        call.read(firsts, recursive=True)
    for first in firsts:
        if action in ON_ONE:
            ON_ONE[action](call, first)
        elif action in ON_TWO:
            for second in seconds:
                ON_TWO[action](call, first, second)
