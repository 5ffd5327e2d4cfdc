"""Walks a syntax tree as bash would run it, through every branch that might be taken."""

from __future__ import annotations

from covenant.shell import simple_commands
from covenant.shell.effects import Effects
from covenant.shell.invocation import Invocation
from covenant.shell.overlay import Overlay, normal
from covenant.shell.programs.registry import model_of
from covenant.shell.state import FALSE, LIKELY, MAYBE, TRUE, ShellState, merge, split
from covenant.shell.streams import Stream
from covenant.shell.syntax import nodes
from covenant.shell.syntax.parser import parse
from covenant.shell.syntax.words import too_deep
from covenant.shell.values import OR, UNKNOWN, Budget, Exhausted

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping

    from covenant.shell.disk import Disk
    from covenant.shell.git.repository import History

_STEPS = 50_000
_STEPS_PER_COMMAND = 200
_LOOKS_PER_COMMAND = 10_000
_MAX_CALL_DEPTH = 24
_NEGATED = {TRUE: FALSE, FALSE: TRUE}


class Shell:
    def __init__(self, disk: Disk | None, env: Mapping[str, str]) -> None:
        self.overlay, self.env = Overlay(disk), env
        self.effects = Effects()
        self.budget = Budget(_STEPS)
        self.handed: dict[tuple[str, str], None] = {}
        self.pipes: dict[str, Stream] = {}  # Process substitutions, by descriptor.
        self.git: History | None = None
        self.git_aliases: dict[str, str] = {}  # Those that the line defines.
        self.doubt = 0  # Above 0 inside a branch that may not be taken.
        self.jobs = 0  # Started with `&` by the current shell, and not waited for.
        self.reads = 0  # Lines that `read` has taken, which is progress that no state shows.
        self.loops = 0  # How many loops a `break` could leave.
        self.last_argument = UNKNOWN  # `$_`.
        self.depth = 0

    def run_line(self, command: str, cwd: str) -> Effects:
        script, start = parse(command.replace(OR, UNKNOWN)), ShellState(normal(cwd))
        try:
            if not self._follow(script, start.copy()):
                self.give_up(command, start)
        except RecursionError:
            raise too_deep() from None
        self.effects.handed = list(self.handed)
        self.effects.background |= self.jobs > 0
        return self.effects

    def _follow(self, script: nodes.Script, state: ShellState) -> bool:
        """Whether the budgets sufficed. Each command gets an allowance, so a costly one cannot hide the next."""
        states, complete = [state], True
        for command in [*script.commands, nodes.Script([], script.rest), None]:
            self.budget.top_up(_STEPS_PER_COMMAND)
            self.overlay.budget.top_up(_LOOKS_PER_COMMAND)
            try:
                states = self.run_each(command, states) if command else self.finish(states)
            except Exhausted:
                complete = False
        return complete

    def note(self, reason: str) -> None:
        if len(self.effects.unknown) < 20 and reason not in self.effects.unknown:
            self.effects.unknown.append(reason)

    def give_up(self, text: str, state: ShellState, why: str = "the command is too large to follow") -> None:
        Invocation(self, state, ["bash"]).unreadable(text, why)
        state.status = MAYBE

    def can_decide(self, state: ShellState) -> bool:
        """Whether a condition on known words has a certain answer. With no disk, globs and `$PWD` are stand-ins."""
        return self.overlay.disk is not None and state.options.isdisjoint(("nocasematch", "lastpipe"))

    def runs_as_code(self, code: Stream | str) -> None:
        """Told of text that some program may execute."""

    def unset_value(self, name: str) -> str:
        return UNKNOWN

    def evaluate(self, code: str, state: ShellState) -> list[ShellState]:
        """Run text in this very shell, as `eval` does."""
        self.runs_as_code(code)
        self.budget.spend(len(code) // 200)
        return self.run(parse(code.replace(OR, "")), state)

    def finish(self, states: list[ShellState]) -> list[ShellState]:
        """End a shell process, which runs its traps."""
        for state in states:
            traps, state.traps, state.flow = state.traps, (), ""
            for code in traps:
                self.evaluate(code, state.copy())
        return states

    def run(self, node: nodes.ShellNode, state: ShellState) -> list[ShellState]:
        """The states in which the command may end. The given state is used up."""
        self.budget.spend(1 + len(state.variables) // 200)
        if isinstance(node, nodes.Simple):
            return self.simple(node, state)
        if isinstance(node, nodes.Script):
            return self._script(node, state)
        if isinstance(node, nodes.Chain):
            return self._chain(node, state)
        if isinstance(node, nodes.Pipeline):
            return self.pipeline(node, state)
        from covenant.shell.compounds import COMPOUNDS

        return COMPOUNDS[type(node)](self, node, state)

    def run_each(self, node: nodes.ShellNode, states: list[ShellState], doubtful: bool = False) -> list[ShellState]:
        """Run a command in each state that has not left. A write that several of them make is listed once."""
        writes, ended = self.effects.writes, []
        first, doubtful = len(writes), doubtful or len(states) > 1
        self.doubt += doubtful
        try:
            for state in states:
                start = len(writes)
                ended += [state] if state.flow else self.run(node, state)
                if first < start < len(writes):
                    seen = {write.key() for write in writes[first:start]}
                    writes[start:] = [write for write in writes[start:] if write.key() not in seen]
        finally:
            self.doubt -= doubtful
        return merge(ended)

    def simple(self, node: nodes.Simple, state: ShellState) -> list[ShellState]:
        try:
            return simple_commands.run_simple(self, node, state)
        except Exhausted:
            self.give_up(node.source, state)
            return [state]

    def _script(self, node: nodes.Script, state: ShellState) -> list[ShellState]:
        states = [state]
        for command in node.commands:
            states = self.run_each(command, states)
        for state in states if node.rest else ():
            self.give_up(node.rest, state, "part of the command does not parse")
        return states

    def _chain(self, node: nodes.Chain, state: ShellState) -> list[ShellState]:
        states = self.run(node.first, state)
        for operator, command in node.links:
            states = self._and(command, states) if operator == "&&" else self._or(command, states)
        return states

    def _and(self, command: nodes.ShellNode, states: list[ShellState]) -> list[ShellState]:
        likely = [state for state in states if state.status == LIKELY]
        passed, failed = split([state for state in states if state.status != LIKELY])
        ended = self.run_each(command, passed + likely, doubtful=bool(failed))
        for state in ended if likely else ():
            state.status = LIKELY if state.status == TRUE else state.status
        return merge(ended + failed)

    def _or(self, command: nodes.ShellNode, states: list[ShellState]) -> list[ShellState]:
        passed, failed = split(states)
        return merge(self.run_each(command, failed, doubtful=bool(passed)) + passed)

    def pipeline(self, node: nodes.Pipeline, state: ShellState) -> list[ShellState]:
        states = self.run(node.commands[0], state) if len(node.commands) == 1 else self._stages(node.commands, state)
        for each in states if node.negated else ():
            each.status = _NEGATED.get(each.status, MAYBE)
        return states

    def _stages(self, stages: list[nodes.ShellNode], state: ShellState) -> list[ShellState]:
        source = state.descriptors["0"]
        for stage in stages:
            sink = state.descriptors["1"] if stage is stages[-1] else Stream()
            status = self.stage(stage, state, {"0": source, "1": sink})
            source = sink
        state.status = LIKELY if status == TRUE else status
        return [state]

    def stage(self, node: nodes.ShellNode, state: ShellState, descriptors: dict[str, Stream]) -> str:
        return self.subshell(node, state, descriptors)

    def subshell(self, node: nodes.ShellNode, state: ShellState, descriptors: dict[str, Stream]) -> str:
        """Run a command whose changes to the shell do not last, and return its status."""
        inner = state.copy()
        inner.descriptors, inner.traps = state.descriptors | descriptors, ()
        return self.process(lambda: self.run(node, inner))

    def process(self, run: Callable[[], list[ShellState]]) -> str:
        """Run something as a process with jobs and traps of its own, and return its status."""
        outer, self.jobs, self.loops = (self.jobs, self.loops), 0, 0
        try:
            statuses = {state.status for state in self.finish(run())}
        finally:
            self.effects.background |= self.jobs > 0
            self.jobs, self.loops = outer
        return statuses.pop() if len(statuses) == 1 else MAYBE

    def capture(self, node: nodes.ShellNode, state: ShellState) -> Stream:
        output = Stream()
        state.status = self.subshell(node, state, {"1": output})
        return output

    def invoke(self, argv: list[str], state: ShellState, functions: bool = True) -> list[ShellState]:
        """Run a function, builtin or program."""
        call = Invocation(self, state, argv)
        self.depth += 1
        try:
            self.budget.spend(1 + len(argv) // 50)
            if self.depth > _MAX_CALL_DEPTH:
                raise Exhausted
            if functions and argv[0] in state.functions:
                return simple_commands.run_function(call, state.functions[argv[0]])
            state.status = LIKELY
            model_of(call)(call)
        except Exhausted:
            call.unknown(why=f"{call.name} reaches too far to follow")
            call.unreadable(" ".join(call.args), f"{call.name} reaches too far to follow")
        finally:
            self.depth -= 1
        if not call.printed:
            call.print(UNKNOWN)
        return call.after
