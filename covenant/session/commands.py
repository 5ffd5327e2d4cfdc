"""What a command line would do to the real file system."""

from __future__ import annotations

import os

from covenant.session.disk_tree import DiskTree
from covenant.shell.analysis import analyse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.effects import Effects


def effects_of(command: str, cwd: str) -> Effects:
    return analyse(command, cwd, DiskTree(), os.environ)
