"""Walks a syntax tree as bash would run it, through every branch that might be taken."""

import functools
from collections.abc import Callable, Mapping
from contextlib import suppress

from msgspec.structs import replace

from covenant.shell import simple_commands
from covenant.shell.catalog import model_of
from covenant.shell.compounds import run_compound
from covenant.shell.disk import Disk
from covenant.shell.effects import Effects, Read
from covenant.shell.invocation import Invocation
from covenant.shell.machine import Shell
from covenant.shell.overlay import normal
from covenant.shell.state import FALSE, LIKELY, MAYBE, TRUE, ZSH, ShellState, merge, options_of, split, standard_streams
from covenant.shell.streams import Stream
from covenant.shell.syntax import nodes
from covenant.shell.syntax.nodes import ShellNode
from covenant.shell.syntax.parser import parse
from covenant.shell.syntax.words import too_deep
from covenant.shell.values import OR, UNKNOWN, Exhausted

_STEPS_PER_COMMAND = 200
_LOOKS_PER_COMMAND = 10_000
_MAX_CALL_DEPTH = 24
_MAX_ALLOWED_EVALS = 2  # Code can make new code without end, so allowances reach only this deep into it.
_NEGATED = {TRUE: FALSE, FALSE: TRUE}
BAD_SYNTAX = "part of the command does not parse"
_TOO_LARGE = "the command is too large to follow"


class Interpreter(Shell):
    def __init__(self, disk: Disk | None, env: Mapping[str, str]) -> None:
        super().__init__(disk, env)
        self._started: dict[int, ShellNode] = {}  # By id. Holding a node keeps its id from being used again.
        self._evals = 0  # How many `eval`s and `sh -c`s enclose the current command.
        self._source = ""  # The current simple command, as it was typed.
        self._complete = True

    def run_line(self, command: str, cwd: str) -> Effects:
        start = ShellState(normal(cwd), options=options_of(self.env.get("SHELL", "")))
        script = parse(command.replace(OR, UNKNOWN), zsh=ZSH in start.options)
        try:
            self._finish(self.run(script, start.copy()))
            if not self._complete:
                self.give_up(command, start, _TOO_LARGE)
        except RecursionError:
            raise too_deep() from None
        # The lists are copied, since the work that was put off must not change them later.
        return replace(
            self.effects,
            writes=list(self.effects.writes),
            commands=list(self.effects.commands),
            unknown=list(self.effects.unknown),
            handed=list(self.handed),
            background=self.effects.background or self.jobs > 0,
            find_reads=functools.cache(self._reads),
        )

    def _reads(self) -> list[Read]:
        for work in self.put_off:
            self._top_up()
            with suppress(Exhausted, RecursionError):
                work()
        return self.renamed + [
            Read(normal(path), self.overlay.resolve(path), recursive, program, shows)
            for path, recursive, program, shows in self.read
        ]

    def _top_up(self) -> None:
        self.budget.top_up(_STEPS_PER_COMMAND)
        self.overlay.budget.top_up(_LOOKS_PER_COMMAND)

    def give_up(self, text: str, state: ShellState, why: str) -> None:
        Invocation(self, state, ["bash"]).unreadable(text, why)
        state.status = MAYBE

    def evaluate(self, code: str, state: ShellState) -> list[ShellState]:
        self.runs_as_code(code)
        self.budget.spend(len(code) // 200)
        self._evals += 1
        try:
            return self.run(parse(code.replace(OR, ""), zsh=ZSH in state.options), state)
        finally:
            self._evals -= 1

    def _finish(self, states: list[ShellState]) -> list[ShellState]:
        """End a shell process, which runs its traps."""
        for state in states:
            traps = state.traps
            state.traps = ()
            state.flow = ""
            for code in traps:
                if not self.depth:
                    self._top_up()
                try:
                    self.evaluate(code, state.copy())
                except Exhausted:
                    self._complete = False
        return states

    def run(self, node: ShellNode, state: ShellState) -> list[ShellState]:
        # A command gets an allowance when it first runs, so that a costly one cannot hide those after it.
        if id(node) not in self._started and self._evals <= _MAX_ALLOWED_EVALS:
            self._started[id(node)] = node
            self._top_up()
        try:
            self.budget.spend(1 + len(state.variables) // 200)
            return self._run_node(node, state)
        except Exhausted:
            self._complete = False
            state.status = MAYBE
            return [state]

    def _run_node(self, node: ShellNode, state: ShellState) -> list[ShellState]:
        match node:
            case nodes.Simple():
                return self.simple(node, state)
            case nodes.Script():
                return self._script(node, state)
            case nodes.Chain():
                return self._chain(node, state)
            case nodes.Pipeline():
                return self.pipeline(node, state)
        return run_compound(self, node, state)

    def run_each(self, node: ShellNode, states: list[ShellState], doubtful: bool = False) -> list[ShellState]:
        writes = self.effects.writes
        first = len(writes)
        outer_doubt = self.doubt
        if doubtful or len(states) > 1:
            self.doubt += 1
        ended = []
        try:
            for state in states:
                if state.flow:
                    ended.append(state)
                    continue
                start = len(writes)
                ended += self.run(node, state)
                if first < start < len(writes):
                    seen = {write.key() for write in writes[first:start]}
                    writes[start:] = [write for write in writes[start:] if write.key() not in seen]
        finally:
            self.doubt = outer_doubt
        return merge(ended)

    def simple(self, node: nodes.Simple, state: ShellState) -> list[ShellState]:
        outer_source = self._source
        self._source = node.source
        try:
            return simple_commands.run_simple(self, node, state)
        except Exhausted:
            self.give_up(node.source, state, _TOO_LARGE)
            return [state]
        finally:
            self._source = outer_source

    def _script(self, node: nodes.Script, state: ShellState) -> list[ShellState]:
        states = [state]
        for command in node.commands:
            states = self.run_each(command, states)
        if node.rest:
            for state in states:
                self.give_up(node.rest, state, BAD_SYNTAX)
        return states

    def _chain(self, node: nodes.Chain, state: ShellState) -> list[ShellState]:
        states = self.run(node.first, state)
        for operator, command in node.links:
            if operator == "&&":
                states = self._and(command, states)
            else:
                states = self._or(command, states)
        return states

    def _and(self, command: ShellNode, states: list[ShellState]) -> list[ShellState]:
        likely = [state for state in states if state.status == LIKELY]
        passed, failed = split([state for state in states if state.status != LIKELY])
        ended = self.run_each(command, passed + likely, doubtful=bool(failed))
        for state in ended:
            if likely and state.status == TRUE:
                state.status = LIKELY
        return merge(ended + failed)

    def _or(self, command: ShellNode, states: list[ShellState]) -> list[ShellState]:
        passed, failed = split(states)
        return merge(self.run_each(command, failed, doubtful=bool(passed)) + passed)

    def pipeline(self, node: nodes.Pipeline, state: ShellState) -> list[ShellState]:
        if len(node.commands) == 1:
            states = self.run(node.commands[0], state)
        else:
            states = self._stages(node.commands, state)
        if node.negated:
            for each in states:
                each.status = _NEGATED.get(each.status, MAYBE)
        return states

    def _stages(self, stages: list[ShellNode], state: ShellState) -> list[ShellState]:
        source = state.descriptors["0"]
        for stage in stages[:-1]:
            pipe = Stream()
            self.stage(stage, state, {"0": source, "1": pipe})
            source = pipe
        state.status = self.stage(stages[-1], state, {"0": source})
        if state.status == TRUE:
            state.status = LIKELY
        return [state]

    def stage(self, node: ShellNode, state: ShellState, descriptors: dict[str, Stream]) -> str:
        return self.subshell(node, state, descriptors)

    def subshell(self, node: ShellNode, state: ShellState, descriptors: dict[str, Stream]) -> str:
        inner = state.copy()
        inner.descriptors = state.descriptors | descriptors
        inner.traps = ()
        return self.process(lambda: self.run(node, inner))

    def process(self, run: Callable[[], list[ShellState]]) -> str:
        outer = self.jobs, self.loops
        self.jobs = self.loops = 0
        try:
            statuses = {state.status for state in self._finish(run())}
        finally:
            if self.jobs:
                self.effects.background = True
            self.jobs, self.loops = outer
        if len(statuses) == 1:
            return statuses.pop()
        return MAYBE

    def capture(self, node: ShellNode, state: ShellState) -> Stream:
        output = Stream()
        state.status = self.subshell(node, state, {"1": output})
        return output

    def rehearse(self, argv: list[str], state: ShellState) -> Effects:
        trial = Interpreter(self.overlay.disk, self.env)
        trial.budget = self.budget
        trial.overlay.budget = self.overlay.budget
        trial.depth = self.depth
        trial._evals = self._evals
        state = state.copy()
        state.descriptors = standard_streams()
        trial.invoke(argv, state, functions=False)
        if not trial._complete:
            trial.note(_TOO_LARGE)
        return trial.effects

    def invoke(self, argv: list[str], state: ShellState, functions: bool = True) -> list[ShellState]:
        call = Invocation(self, state, argv)
        self.depth += 1
        try:
            self.budget.spend(1 + len(argv) // 50)
            if self.depth > _MAX_CALL_DEPTH:
                raise Exhausted
            if functions and argv[0] in state.functions:
                return simple_commands.run_function(call, state.functions[argv[0]])
            state.status = LIKELY
            model = model_of(call)
            call.list_as_run(self._source)
            model(call)
        except Exhausted:
            why = f"{call.name} reaches too far to follow"
            call.unknown(why=why)
            call.unreadable(" ".join(call.args), why)
        finally:
            self.depth -= 1
        if not call.printed:
            call.print(UNKNOWN)
        return call.after
