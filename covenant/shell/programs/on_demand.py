"""Listing a tree is slow, so `find` and `xargs` put off a command that is harmless whatever paths it gets."""

import functools
from collections.abc import Callable

from covenant.shell.invocation import Invocation
from covenant.shell.streams import Stream
from covenant.shell.values import UNKNOWN


def only_reads(call: Invocation, argv: list[str], marker: str) -> bool:
    """Tries the command on unknown paths. One that has the marker inside a script is never trusted."""
    if not argv or call.overlay.disk is None or any(marker in arg and " " in arg for arg in argv):
        return False
    return call.shell.rehearse([arg.replace(marker, UNKNOWN) for arg in argv], call.state).read_only


def print_on_demand(call: Invocation, act: Callable[[], None], runs_commands: bool = True) -> None:
    """Do the work of a call only if something reads its output, or asks which files its commands read."""
    output = Stream()
    state = call.state.copy()
    state.descriptors = {**state.descriptors, "1": output}

    @functools.cache
    def perform() -> Stream:
        call.state = state
        act()
        return output

    call.print(lambda: perform().text())
    if runs_commands:
        call.shell.put_off.append(perform)
