"""One way that the shell may stand at some point of the line. An uncertain branch yields several."""

from collections.abc import Iterable
from typing import Self

from msgspec import Struct, field
from msgspec.structs import astuple, replace

from covenant.shell.streams import Stream
from covenant.shell.syntax.nodes import ShellNode
from covenant.shell.values import OR, UNKNOWN, either, numbered

# Exit statuses. LIKELY is for commands that fail only by accident: `||` may run, but `&&` is not taken to stop.
TRUE, FALSE, MAYBE, LIKELY = "true", "false", "maybe", "likely"

Value = str | dict[str, str] | None
"""A string, an array by its keys, or None for a variable that is known to be unset."""

OUTER = "outer "

_MAX_STATES = 8
_MAX_ALTERNATIVES = 64
_MAX_REFERENCES = 8
ZSH = "zsh"  # Among the options of a shell that is zsh.


def options_of(shell: str) -> frozenset[str]:
    """The options with which the shell of this name or path starts."""
    if shell.rpartition("/")[2] == "zsh":
        return frozenset([ZSH, "globstar"])
    return frozenset()


def standard_streams() -> dict[str, Stream]:
    return {"0": Stream(UNKNOWN, inherited=True), "1": Stream(), "2": Stream()}


class ShellState(Struct, eq=False):
    cwd: str
    folders: tuple[str, ...] = ()  # The stack of `pushd`.
    variables: dict[str, Value] = {}
    attributes: dict[str, str] = {}  # The letter of `declare -i`, `-l`, `-n` or `-u`, by variable.
    shadowed: dict[str, Value] = {}  # What `local` hides until the function returns.
    given: tuple[str, ...] = ()  # The `NAME=VALUE` words before the command that is running.
    arguments: list[str] = field(default_factory=lambda: ["bash", UNKNOWN])  # From `$0`.
    functions: dict[str, ShellNode] = {}
    descriptors: dict[str, Stream] = field(default_factory=standard_streams)
    options: frozenset[str] = frozenset()
    traps: tuple[str, ...] = ()
    flow: str = ""  # `break`, `continue`, `return` or `exit`, while it is under way; after OUTER for each loop.
    status: str = TRUE

    def copy(self, status: str = "") -> Self:
        """Only `variables` is changed in place; every other field is replaced whole, so it can be shared."""
        return replace(self, variables=dict(self.variables), status=status or self.status)

    def referent(self, name: str) -> str:
        """The variable that a name stands for, which after `declare -n` is another."""
        for _ in range(_MAX_REFERENCES):
            target = self.variables.get(name)
            if self.attributes.get(name) != "n" or not target or not isinstance(target, str):
                break
            name = target
        return name

    def blur(self, names: Iterable[str]) -> None:
        """These variables may hold what they do, or anything else."""
        for name in names:
            value = self.variables.get(name)
            if isinstance(value, dict):
                self.variables[name] = {str(len(value)): UNKNOWN} | value
            else:
                self.variables[name] = either([value or "", UNKNOWN])

    def same_place(self, other: "ShellState") -> bool:
        return (self.cwd, self.flow) == (other.cwd, other.flow)

    def same(self, other: "ShellState") -> bool:
        """In all but the status."""
        return astuple(self) == astuple(replace(other, status=self.status))

    def absorb(self, other: "ShellState") -> None:
        """Come to stand for both states."""
        if {self.status, other.status} == {TRUE, LIKELY}:
            self.status = LIKELY
        elif self.status != other.status:
            self.status = MAYBE
        if self.variables != other.variables:
            mine, theirs = self.variables, other.variables
            self.variables = {
                name: _blend(mine.get(name, UNKNOWN), theirs.get(name, UNKNOWN)) for name in mine | theirs
            }
        self.functions = other.functions | self.functions
        self.attributes = other.attributes | self.attributes
        self.options |= other.options
        self.traps = tuple(dict.fromkeys(self.traps + other.traps))


def elements_of(value: Value) -> dict[str, str]:
    """A value as an array."""
    if isinstance(value, dict):
        return value
    if value is None:
        return {}
    return {"0": value}


def _blend(one: Value, other: Value) -> Value:
    """A value that stands for both."""
    if one == other:
        return one
    if isinstance(one, dict) or isinstance(other, dict):
        elements = [*elements_of(one).values(), *elements_of(other).values()]
        return numbered(dict.fromkeys(filter(None, elements)))
    blend = either([one or "", other or ""])
    if blend.count(OR) < _MAX_ALTERNATIVES:
        return blend
    return either([max(blend.split(OR), key=len), UNKNOWN])


def merge(states: list[ShellState], tightly: bool = False) -> list[ShellState]:
    """Without repeats. When there are too many, or `tightly`, those in one folder become one."""
    if len(states) < 2:
        return states
    alike = ShellState.same_place if tightly else ShellState.same
    kept: list[ShellState] = []
    for state in states:
        for earlier in kept:
            if alike(earlier, state):
                earlier.absorb(state)
                break
        else:
            kept.append(state)
    if len(kept) <= _MAX_STATES:
        return kept
    if tightly:
        return _lose_track(kept)
    return merge(kept, tightly=True)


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
    passed, failed = [], []
    for state in states:
        if state.status == FALSE:
            failed.append(state)
            continue
        if state.status != TRUE:
            failed.append(state.copy(FALSE))
        state.status = TRUE
        passed.append(state)
    return passed, failed


def status_of(truth: bool | None) -> str:
    return {True: TRUE, False: FALSE, None: MAYBE}[truth]
