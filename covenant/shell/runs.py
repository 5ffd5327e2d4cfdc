"""The commands that a line would run, as text for rules to match. Needs no disk."""

import functools
import itertools
import re
from collections.abc import Callable

from msgspec import Struct

from covenant.shell.data_words import spellings, without_prose
from covenant.shell.interpreter import BAD_SYNTAX, Interpreter
from covenant.shell.state import ZSH, ShellState
from covenant.shell.streams import Stream
from covenant.shell.syntax.nodes import (
    Assignment,
    Parameter,
    Pipeline,
    Redirect,
    ShellNode,
    Simple,
    TextPart,
    Word,
    plain,
)
from covenant.shell.syntax.parser import Parser
from covenant.shell.values import OR, UNKNOWN

_MAX_STAGES = 8  # How much of the rest of a pipeline follows a command.
_MAX_SEARCHED = 1 << 28
_NO_CODE = re.compile(r"[^\s;&|]+")


class _Typed(Struct, frozen=True, eq=False):
    """One run of a simple command."""

    source: str
    starters: tuple[str, ...] = ()  # The commands that run it as their code, such as `uv run bash -c`.

    def is_excused(self, test: Callable[[str], bool]) -> bool:
        source = self.source.strip()
        return test(source) or any(test(f"{starter} {source}") for starter in self.starters)


@functools.lru_cache(maxsize=1)  # Each rule asks about the same line.
def _traced(command: str) -> list[tuple[_Typed, str]]:
    """The shell is not known here. zsh reads some lines that bash cannot, and there `$name` is a whole array."""
    found = []
    for env in ({}, {"SHELL": ZSH}):
        tracer = _Tracer(env)
        tracer.run_line(command, "/")
        found += [(typed, _shown(text)) for typed, text in tracer.commands if text]
        if "=(" not in command and not tracer.has_bad_syntax:
            break
    return found


def commands_run(command: str, is_excused: Callable[[str], bool] | None = None) -> list[str]:
    """One string for each command and each layer of it, with words unquoted and data replaced by `…`.

    A command is left out, with all its layers, if it is excused as it was typed or in any one of them.
    """
    traced = _traced(command)
    excused: set[_Typed] = set()
    if is_excused:
        excused.update(typed for typed in {typed for typed, _ in traced} if typed.is_excused(is_excused))
        excused.update(typed for typed, text in traced if is_excused(text))
    return list(dict.fromkeys(text for typed, text in traced if typed not in excused))


def without_heredoc_data(command: str) -> str:
    """The text, less the bodies of literal heredocs that nothing runs."""
    if "<<" not in command:
        return command
    parser = Parser(command)
    parser.script()
    tracer = _Tracer({})
    tracer.run_line(command, "/")
    code = "\n".join(each if isinstance(each, str) else each.text() for each in tracer.code)
    if len(code) * len(parser.heredocs) > _MAX_SEARCHED:
        return command
    kept = []
    position = 0
    for heredoc in sorted(parser.heredocs, key=lambda each: each.span):
        body = plain(heredoc.target)
        start, end = heredoc.span
        if body is not None and body.strip() not in code and start >= position:
            kept.append(command[position:start])
            position = end
    return "".join(kept) + command[position:]


def _shown(text: str) -> str:
    return text.replace(f"{UNKNOWN}$", "$").replace(UNKNOWN, "…").replace(OR, " ")


def _spelled(word: Word) -> str:
    text = ""
    for part in word:
        if isinstance(part, TextPart):
            text += part.text
        elif isinstance(part, Parameter):
            text += f"${part.name}"
        else:
            text += UNKNOWN
    return text


def _redirect(node: Redirect) -> list[str]:
    if node.operator.startswith("<<"):
        return []
    operator = node.descriptor + node.operator
    if operator.endswith("&"):
        return [operator + _spelled(node.target)]
    return [operator, _spelled(node.target)]


class _Tracer(Interpreter):
    def __init__(self, env: dict[str, str]) -> None:
        super().__init__(None, env)
        self.commands: list[tuple[_Typed, str]] = []
        self.has_bad_syntax = False
        self._typed = _Typed("")
        self._starters: tuple[str, ...] = ()
        self.code: list[Stream | str] = []
        self._node: Simple | None = None
        self._redirects: list[str] = []
        self._heads: list[str] = []  # The layers of the commands in the current stage, outside substitutions.
        self._stages_run: list[tuple[list[tuple[_Typed, str]], list[str]]] = []

    def unset_value(self, name: str) -> str:
        if name.isidentifier():
            return f"{UNKNOWN}${name}"
        return UNKNOWN

    def runs_as_code(self, code: Stream | str) -> None:
        self.code.append(code)

    def give_up(self, text: str, state: ShellState, why: str) -> None:
        self.commands += [(_Typed(line), line.strip()) for line in text.split("\n") if line.strip()]
        self.code.append(text)
        self.has_bad_syntax |= why == BAD_SYNTAX

    def simple(self, node: Simple, state: ShellState) -> list[ShellState]:
        outer = self._node, self._redirects, self._typed
        self._typed = _Typed(node.source, self._starters)
        self._node = node
        self._redirects = [word for each in node.redirects for word in _redirect(each)]
        if not node.words or plain(node.words[0]) == "exec":
            self._list_without_program(node)
        try:
            return super().simple(node, state)
        finally:
            self._node, self._redirects, self._typed = outer

    def _list_without_program(self, node: Simple) -> None:
        words = []
        if not node.words:
            words = ["=".join(without_prose(each.split("=", 1))) for each in _assignments(node.assignments)]
        if words or self._redirects:
            self.commands.append((self._typed, " ".join(words + self._redirects)))

    def invoke(self, argv: list[str], state: ShellState, functions: bool = True) -> list[ShellState]:
        if argv != [UNKNOWN]:
            layers = self._layers(argv, state, typed=functions)
            self.commands += [(self._typed, layer) for layer in layers]
            self._heads += layers
        outer = self._starters
        if not (functions and argv[0] in state.functions):  # A function need not pass its arguments on.
            # The code itself is left out, or one command in it could excuse the others.
            self._starters += (" ".join(itertools.takewhile(_NO_CODE.fullmatch, argv)),)
        try:
            return super().invoke(argv, state, functions)
        finally:
            self._starters = outer

    def _layers(self, argv: list[str], state: ShellState, typed: bool) -> list[str]:
        """The spellings of a command. One that is not `typed` was started by another program."""
        is_function = typed and argv[0] in state.functions
        layers = [" ".join(words + self._redirects) for words in spellings(argv, is_function)]
        node = self._node
        if typed and node and node.declared:
            return [" ".join([*argv[: -len(node.declared)], *_assignments(node.declared)])]
        if typed and node and node.assignments:
            return [" ".join([*_assignments(node.assignments), layers[0]]), *layers]
        return layers

    def capture(self, node: ShellNode, state: ShellState) -> Stream:
        heads, self._heads = self._heads, []
        try:
            return super().capture(node, state)
        finally:
            self._heads = heads

    def pipeline(self, node: Pipeline, state: ShellState) -> list[ShellState]:
        outer, self._stages_run = self._stages_run, []
        states = super().pipeline(node, state)
        stages, self._stages_run = self._stages_run, outer
        for index, (listed, _) in enumerate(stages[:-1]):
            later = [heads or [UNKNOWN] for _, heads in stages[index + 1 : index + 1 + _MAX_STAGES]]
            tails = {" | ".join(heads[min(layer, len(heads) - 1)] for heads in later): None for layer in range(4)}
            self.budget.spend(len(listed) * sum(map(len, tails)) // 1000)
            self.commands += [(typed, f"{text} | {tail}") for typed, text in listed for tail in tails]
        return states

    def stage(self, node: ShellNode, state: ShellState, descriptors: dict[str, Stream]) -> str:
        start, outer, self._heads = len(self.commands), self._heads, []
        status = super().stage(node, state, descriptors)
        self._stages_run.append((list(dict.fromkeys(self.commands[start:])), self._heads))
        self._heads = outer + self._heads[:4]
        return status


def _assignments(assignments: list[Assignment]) -> list[str]:
    return [f"{each.name}={_spelled(each.value)}" for each in assignments]
