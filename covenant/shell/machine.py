"""The shell that a line is followed in, as expansions and the models of programs see it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping

from msgspec import Struct

from covenant.shell.disk import Disk
from covenant.shell.effects import Effects, Read, Write
from covenant.shell.overlay import Overlay
from covenant.shell.state import ShellState
from covenant.shell.streams import Stream
from covenant.shell.syntax.nodes import ShellNode
from covenant.shell.values import UNKNOWN, Budget

_STEPS = 50_000
_MAX_REASONS = 20


class GitStep(Struct, frozen=True):
    """What a git command earlier on the line did. It is applied to git's answers only when a later one asks."""

    event: str
    cwd: str
    args: list[str]
    stashed: list[Write]  # What it put away, which a later `git stash pop` undoes.


class Shell(ABC):
    """What is common to all the states of one line. `Interpreter` adds the running of commands."""

    def __init__(self, disk: Disk | None, env: Mapping[str, str]) -> None:
        self.overlay = Overlay(disk)
        self.env = env
        self.effects = Effects()
        self.budget = Budget(_STEPS)
        self.handed: dict[tuple[str, str], None] = {}
        # A path, whether all below it is read, and the program; then as `Read.shows`.
        self.read: dict[tuple[str, bool, str, Callable[[str], bool] | None], None] = {}
        self.renamed: list[Read] = []
        self.put_off: list[Callable[[], object]] = []  # Work that writes nothing, and tells what is read.
        self.pipes: dict[str, Stream] = {}  # Process substitutions, by descriptor.
        self.git_steps: list[GitStep] = []
        self.git_roots: dict[str, str] = {}  # The top of the work tree, by folder.
        self.git_aliases: dict[str, str] = {}  # Those that the line defines.
        self.doubt = 0  # Above 0 inside a branch that may not be taken.
        self.jobs = 0  # Started with `&` by the current shell, and not waited for.
        self.lines_taken = 0  # By `read`, which is progress that no state shows.
        self.loops = 0  # How many loops a `break` could leave.
        self.last_argument = UNKNOWN  # `$_`.
        self.depth = 0  # How many functions and programs enclose the current command.

    def note(self, reason: str) -> None:
        """Say why some effect cannot be known."""
        if len(self.effects.unknown) < _MAX_REASONS and reason not in self.effects.unknown:
            self.effects.unknown.append(reason)

    def can_decide(self, state: ShellState) -> bool:
        """Whether a condition on known words has a certain answer. With no disk, globs and `$PWD` are stand-ins."""
        return self.overlay.disk is not None and state.options.isdisjoint(("nocasematch", "lastpipe"))

    def runs_as_code(self, code: Stream | str) -> None:  # noqa: B027
        """Told of text that some program may execute."""

    def unset_value(self, name: str) -> str:
        return UNKNOWN

    @abstractmethod
    def run(self, node: ShellNode, state: ShellState) -> list[ShellState]:
        """The states in which the command may end. The given state is used up."""

    @abstractmethod
    def run_each(self, node: ShellNode, states: list[ShellState], doubtful: bool = False) -> list[ShellState]:
        """Run a command in each state that has not left. A write that several of them make is listed once."""

    @abstractmethod
    def evaluate(self, code: str, state: ShellState) -> list[ShellState]:
        """Run text in this very shell, as `eval` does."""

    @abstractmethod
    def invoke(self, argv: list[str], state: ShellState, functions: bool = True) -> list[ShellState]:
        """Run a function, builtin or program."""

    @abstractmethod
    def process(self, run: Callable[[], list[ShellState]]) -> str:
        """Run something as a process with jobs and traps of its own, and return its status."""

    @abstractmethod
    def subshell(self, node: ShellNode, state: ShellState, descriptors: dict[str, Stream]) -> str:
        """Run a command whose changes to the shell do not last, and return its status."""

    @abstractmethod
    def capture(self, node: ShellNode, state: ShellState) -> Stream:
        """What a command prints in a subshell."""

    @abstractmethod
    def rehearse(self, argv: list[str], state: ShellState) -> Effects:
        """The effects of a program, which are not added to those of the line."""

    @abstractmethod
    def give_up(self, text: str, state: ShellState, why: str) -> None:
        """Count every word of code that cannot be followed as handed over."""
