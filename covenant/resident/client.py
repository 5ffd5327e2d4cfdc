"""Where a project's resident is, and how the `pdks` command reaches it. It is loaded first, so it imports little.

There is one client, `hooks/ask-resident.sh`. The hook scripts hold a copy, and the command runs it in a shell.
"""

import os
import sys
from collections.abc import Mapping

from covenant.core.resources import data_path

HANDED_BACK = "PDKS_CALL"  # Set by a client that runs `pdks` after all, to say why.

_STAGED_CHECKS = (["covenant", "check"], ["covenant", "check", "--staged"], ["check"], ["check", "--staged"])
_SCRIPT = """
. "$0" || exit 2
pdks=$1
shift
trap 'export PDKS_CALL=interrupted; exec "$pdks" "$@"' HUP INT QUIT TERM ALRM USR1 USR2 XCPU
export PDKS_CALL=unasked
ask_resident "$@" || exec "$pdks" "$@"
[ -z "$answer" ] || printf '%s\\n' "$answer" || exit 2
exit "$status"
"""


def is_served(args: list[str]) -> bool:
    """Only what needs no parser, whose errors would not reach the caller."""
    match args:
        case ["check", "--message", file]:
            return not file.startswith(("-", "/dev/"))
        case ["check", "--range", span] | ["covenant", "check", "--range", span]:
            return ".." in span and span not in ("..", "...") and not span.startswith("-")
        case ["check", "--push", remote, url]:
            return not remote.startswith("-") and not url.startswith("-")
    return is_agent_hook(args) or args in _STAGED_CHECKS


def is_agent_hook(args: list[str]) -> bool:
    return len(args) == 2 and args[0] == "hook" and args[1][:1].isalpha()


def is_switched_off(variables: Mapping[str, str]) -> bool:
    return variables.get("PDKS_RESIDENT", "").strip().lower() in ("0", "false", "no", "off")


def folder() -> str:
    """It is under HOME, since an agent's sandbox may write to /tmp."""
    return f"{os.environ.get('HOME', '')}/.local/state/pdks/resident"


def desk_of(project: str) -> str:
    """The folder of one resident. Its name numbers the protocol, since committed hook scripts outlive a release."""
    return f"{folder()}{project}/%1"


def project_around(cwd: str) -> str:
    """The top of the work tree, or the folder itself outside git."""
    top = cwd
    while top and not os.path.exists(f"{top}/.git"):
        top = top.rpartition("/")[0]
    return top or cwd


def ask_resident() -> None:
    """Returns only if there is none to ask."""
    command, args = os.path.abspath(sys.argv[0]), sys.argv[1:]
    if HANDED_BACK in os.environ or is_switched_off(os.environ) or not is_served(args):
        return
    if "--push" in args and os.isatty(0):  # Typed by hand, so there is no input to copy.
        return
    try:
        bell = f"{desk_of(project_around(os.getcwd()))}/bell"
        os.close(os.open(bell, os.O_WRONLY | os.O_NONBLOCK))  # Fails if nobody listens.
        if os.access(command, os.X_OK):
            os.execv("/bin/sh", ["sh", "-c", _SCRIPT, data_path("hooks", "ask-resident.sh"), command, *args])
    except OSError:
        return
