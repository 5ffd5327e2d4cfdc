"""Listing a tree is slow, so `find` and `xargs` put off a command that is harmless whatever paths it gets."""

from __future__ import annotations

from covenant.shell.interpreter import Shell
from covenant.shell.streams import Stream
from covenant.shell.values import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from covenant.shell.invocation import Invocation


def only_reads(call: Invocation, argv: list[str], marker: str) -> bool:
    """Tries the command on unknown paths. One that has the marker inside a script is never trusted."""
    if not argv or call.overlay.disk is None or any(marker in arg and " " in arg for arg in argv):
        return False
    trial, state = Shell(call.overlay.disk, call.shell.env), call.state.copy()
    trial.budget, trial.depth, trial.overlay.budget = call.shell.budget, call.shell.depth, call.overlay.budget
    state.descriptors = {"0": Stream(UNKNOWN), "1": Stream(), "2": Stream()}
    trial.invoke([arg.replace(marker, UNKNOWN) for arg in argv], state, functions=False)
    return trial.effects.read_only


def print_on_demand(call: Invocation, act: Callable[[], None]) -> None:
    """Do the work of a call only if something reads its output."""
    state, output = call.state.copy(), Stream()
    state.descriptors = {**state.descriptors, "1": output}

    def produce() -> str:
        call.state = state
        act()
        return output.text()

    call.print(produce)
