"""The hooks that the original Polydeukes, a Node package, left in a project."""

import os
import re
from pathlib import Path

from covenant.core.files import read_bytes
from covenant.git.repository import Repository
from covenant.hosts.catalog import hosts
from covenant.install.hook_reading import THROUGH_NODE
from covenant.install.hook_setup import hooks_folder
from covenant.install.managers import find_manager_config

REMOVE_THEM = "Remove those, or each change is judged twice, and refused once the Node package is gone."

_EARLIER_CALL = re.compile(rf"^[^#\n]*(covenant-pretooluse\.mjs|{THROUGH_NODE})".encode(), re.MULTILINE)


def earlier_hooks(root: str, repository: Repository | None) -> str | None:
    """A sentence that names its scripts, and the files that run it."""
    scripts = sorted(Path(root).glob(".*/hooks/covenant-pretooluse.mjs"))
    callers = [Path(root, file) for host in hosts().values() for file in host.registration.files]
    if repository:
        callers.append(hooks_folder(repository) / "pre-commit")
        managed = find_manager_config(repository)
        if managed:
            callers.append(Path(repository.top, managed.file("pre-commit")))
    callers = [path for path in callers if path.is_file() and _EARLIER_CALL.search(read_bytes(str(path)) or b"")]
    names = [os.path.relpath(path, root) for path in scripts]
    names += [f"its entry in {os.path.relpath(path, root)}" for path in dict.fromkeys(callers)]
    if not names:
        return None
    return f"Polydeukes left hooks here: {', '.join(names)}"
