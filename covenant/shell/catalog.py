"""Every model of a program, and the choice of one for an invocation."""

import re

# Importing a module registers its models.
from covenant.shell.git import command, listings, outputs, stash, worktree  # noqa: F401
from covenant.shell.inline import launchers  # noqa: F401
from covenant.shell.invocation import Invocation
from covenant.shell.programs import (  # noqa: F401
    archives,
    awk,
    builtins,
    clients,
    conditions,
    copies,
    editors,
    fd,
    files,
    filters,
    find,
    jq,
    names,
    patches,
    printers,
    readers,
    rsync,
    search,
    sed,
    shells,
    tools,
    wrappers,
)
from covenant.shell.registry import PROGRAMS, Model
from covenant.shell.values import UNKNOWN

_VERSIONED = re.compile(r"(python|pypy|pip)[0-9.]+")
_SYSTEM_FOLDERS = ("/usr/", "/bin/", "/sbin/", "/opt/", "/nix/", "/snap/")
_TOOL_FOLDERS = ("env/bin/", "node_modules/.bin/", ".local/bin/", "vendor/bin/")


def model_of(call: Invocation) -> Model:
    if versioned := _VERSIONED.fullmatch(call.name):
        call.name = versioned[1]
    if UNKNOWN in call.name or ("/" in call.program and not _is_installed(call)):
        return shells.execute_file
    return PROGRAMS.get(call.name, tools.tool)


def _is_installed(call: Invocation) -> bool:
    """Whether a path leads to the usual program of that name, and not to a script of the project."""
    folder = call.program.rpartition("/")[0] + "/"
    is_stub = folder in ("bin/", "./bin/") and tools.has_row(call.name)  # As Bundler makes them.
    usual = is_stub or folder.startswith(_SYSTEM_FOLDERS) or folder.endswith(_TOOL_FOLDERS)
    return usual and ".." not in folder and not call.overlay.made(call.real(call.program, follow=False))
