"""One way that the shell may stand at some point of the line. An uncertain branch yields several."""

from __future__ import annotations

from covenant.shell.streams import Stream
from covenant.shell.values import OR, UNKNOWN, either

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from covenant.shell.syntax.nodes import ShellNode

# Exit statuses. LIKELY is for commands that fail only by accident: `||` may run, but `&&` is not taken to stop.
TRUE, FALSE, MAYBE, LIKELY = "true", "false", "maybe", "likely"

Value = str | dict[str, str] | None
"""A string, an array by its keys, or None for a variable that is known to be unset."""

OUTER = "outer "

_MAX_STATES = 8
_MAX_ALTERNATIVES = 64
_MAX_REFERENCES = 8


class ShellState:
    __slots__ = (
        "arguments", "attributes", "cwd", "descriptors", "flow", "folders", "functions", "given", "options",
        "shadowed", "status", "traps", "variables",
    )  # fmt: skip

    def __init__(self, cwd: str) -> None:
        self.cwd = cwd
        self.folders: tuple[str, ...] = ()  # The stack of `pushd`.
        self.variables: dict[str, Value] = {}
        self.attributes: dict[str, str] = {}  # The letter of `declare -i`, `-l`, `-n` or `-u`, by variable.
        self.shadowed: dict[str, Value] = {}  # What `local` hides until the function returns.
        self.given: tuple[str, ...] = ()  # The `NAME=VALUE` words before the command that is running.
        self.arguments = ["bash", UNKNOWN]  # From `$0`.
        self.functions: dict[str, ShellNode] = {}
        self.descriptors = {"0": Stream(UNKNOWN), "1": Stream(), "2": Stream()}
        self.options: frozenset[str] = frozenset()
        self.traps: tuple[str, ...] = ()
        self.status = TRUE
        self.flow = ""  # `break`, `continue`, `return` or `exit`, while it is under way; after OUTER for each loop.

    def copy(self, status: str = "") -> ShellState:
        """Only `variables` is changed in place; every other field is replaced whole, so it can be shared."""
        twin = ShellState.__new__(ShellState)
        for name in ShellState.__slots__:
            setattr(twin, name, getattr(self, name))
        twin.variables = dict(self.variables)
        twin.status = status or self.status
        return twin

    def referent(self, name: str) -> str:
        """The variable that a name stands for, which after `declare -n` is another."""
        for _ in range(_MAX_REFERENCES if self.attributes else 0):
            target = self.variables.get(name)
            name = target if self.attributes.get(name) == "n" and target and isinstance(target, str) else name
        return name

    def blur(self, names: Iterable[str]) -> None:
        """These variables may hold what they do, or anything else."""
        for name in names:
            value = self.variables.get(name)
            extra = {str(len(value)): UNKNOWN} if isinstance(value, dict) else {}
            self.variables[name] = extra | value if isinstance(value, dict) else either([value or "", UNKNOWN])

    def same_place(self, other: ShellState) -> bool:
        return (self.cwd, self.flow) == (other.cwd, other.flow)

    def same(self, other: ShellState) -> bool:
        return all(getattr(self, name) == getattr(other, name) for name in ShellState.__slots__ if name != "status")

    def absorb(self, other: ShellState) -> None:
        """Come to stand for both states."""
        if self.status != other.status:
            self.status = LIKELY if {self.status, other.status} == {TRUE, LIKELY} else MAYBE
        if self.variables != other.variables:
            mine, theirs = self.variables, other.variables
            self.variables = {
                name: _blend(mine.get(name, UNKNOWN), theirs.get(name, UNKNOWN)) for name in mine | theirs
            }
        self.functions = other.functions | self.functions
        self.attributes = other.attributes | self.attributes
        self.options |= other.options
        self.traps = tuple(dict.fromkeys(self.traps + other.traps))


def _blend(one: Value, other: Value) -> Value:
    if one == other:
        return one
    if isinstance(one, dict) or isinstance(other, dict):
        elements = [text for side in (one, other) for text in (side.values() if isinstance(side, dict) else [side])]
        return {str(index): text for index, text in enumerate(dict.fromkeys(filter(None, elements)))}
    blend = either([one or "", other or ""])
    return blend if blend.count(OR) < _MAX_ALTERNATIVES else either([max(blend.split(OR), key=len), UNKNOWN])


def merge(states: list[ShellState], tightly: bool = False) -> list[ShellState]:
    """Without repeats. When there are too many, or `tightly`, those in one folder become one."""
    if len(states) < 2:
        return states
    alike = ShellState.same_place if tightly else ShellState.same
    kept: list[ShellState] = []
    for state in states:
        twin = next((each for each in kept if alike(each, state)), None)
        if twin:
            twin.absorb(state)
        else:
            kept.append(state)
    if len(kept) <= _MAX_STATES:
        return kept
    return _lose_track(kept) if tightly else merge(kept, tightly=True)


def _lose_track(states: list[ShellState]) -> list[ShellState]:
    """Keep the folders nearest the top, and let one state in an unknown folder stand for the others."""
    states.sort(key=lambda state: (bool(state.flow), len(state.cwd)))
    *kept, last = states[:_MAX_STATES]
    for state in states[_MAX_STATES:]:
        last.absorb(state)
    last.cwd = f"{kept[0].cwd}/{UNKNOWN}"
    return [*kept, last]


def split(states: list[ShellState]) -> tuple[list[ShellState], list[ShellState]]:
    """The states in which the last command succeeded, and those in which it failed."""
    passed = [state for state in states if state.status != FALSE]
    failed = [state if state.status == FALSE else state.copy(FALSE) for state in states if state.status != TRUE]
    for state in passed:
        state.status = TRUE
    return passed, failed


def status_of(truth: bool | None) -> str:
    return MAYBE if truth is None else TRUE if truth else FALSE
