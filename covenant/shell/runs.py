"""The commands that a line would run, as text for rules to match. Needs no disk."""

from __future__ import annotations

from covenant.shell.data_words import spellings, without_prose
from covenant.shell.interpreter import Shell
from covenant.shell.syntax.nodes import Parameter, Redirect, TextPart, plain
from covenant.shell.syntax.parser import Parser
from covenant.shell.values import OR, UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.state import ShellState
    from covenant.shell.streams import Stream
    from covenant.shell.syntax.nodes import Pipeline, ShellNode, Simple, Word

_MAX_STAGES = 8  # How much of the rest of a pipeline follows a command.
_MAX_SEARCHED = 1 << 28

_latest: dict[str, list[str]] = {}  # Each rule asks about the same line.


def commands_run(command: str) -> list[str]:
    """One string for each command and each layer of it, with words unquoted and data replaced by `…`."""
    if command not in _latest:
        tracer = _Tracer()
        tracer.run_line(command, "/")
        _latest.clear()
        _latest[command] = list(dict.fromkeys(_shown(text) for text in tracer.commands if text))
    return _latest[command]


def without_heredoc_data(command: str) -> str:
    """The text, less the bodies of literal heredocs that nothing runs."""
    if "<<" not in command:
        return command
    parser, tracer = Parser(command), _Tracer()
    parser.script()
    tracer.run_line(command, "/")
    code = "\n".join(each if isinstance(each, str) else each.text() for each in tracer.code)
    if len(code) * len(parser.heredocs) > _MAX_SEARCHED:
        return command
    kept, position = [], 0
    for heredoc in sorted(parser.heredocs, key=lambda each: each.span):
        body = plain(heredoc.target)
        if body is not None and body.strip() not in code and heredoc.span[0] >= position:
            kept.append(command[position : heredoc.span[0]])
            position = heredoc.span[1]
    return "".join(kept) + command[position:]


def _shown(text: str) -> str:
    return text.replace(f"{UNKNOWN}$", "$").replace(UNKNOWN, "…").replace(OR, " ")


def _spelled(word: Word) -> str:
    return "".join(
        part.text if isinstance(part, TextPart) else f"${part.name}" if isinstance(part, Parameter) else UNKNOWN
        for part in word
    )


def _redirect(node: Redirect) -> list[str]:
    if node.operator.startswith("<<"):
        return []
    operator, target = node.descriptor + node.operator, _spelled(node.target)
    return [operator + target] if operator.endswith("&") else [operator, target]


class _Tracer(Shell):
    def __init__(self) -> None:
        super().__init__(None, {})
        self.commands: list[str] = []
        self.code: list[Stream | str] = []
        self._node: Simple | None = None
        self._redirects: list[str] = []
        self._heads: list[str] = []  # The layers of the commands in the current stage, outside substitutions.
        self._stages_run: list[tuple[list[str], list[str]]] = []

    def unset_value(self, name: str) -> str:
        return f"{UNKNOWN}${name}" if name.isidentifier() else UNKNOWN

    def runs_as_code(self, code: Stream | str) -> None:
        self.code.append(code)

    def give_up(self, text: str, state: ShellState, why: str = "") -> None:
        self.commands += [line.strip() for line in text.split("\n") if line.strip()]
        self.code.append(text)

    def simple(self, node: Simple, state: ShellState) -> list[ShellState]:
        outer = self._node, self._redirects
        self._node, self._redirects = node, [word for each in node.redirects for word in _redirect(each)]
        if (bare := not node.words) or plain(node.words[0]) == "exec":
            pairs = ["=".join(without_prose(each.split("=", 1))) for each in _assignments(node, bare)]
            self.commands += filter(None, [" ".join(pairs + self._redirects)])
        try:
            return super().simple(node, state)
        finally:
            self._node, self._redirects = outer

    def invoke(self, argv: list[str], state: ShellState, functions: bool = True) -> list[ShellState]:
        if argv == [UNKNOWN]:
            return super().invoke(argv, state, functions)
        node = self._node if functions else None
        layers = [
            " ".join(words + self._redirects) for words in spellings(argv, functions and argv[0] in state.functions)
        ]
        if node and node.declared:
            layers = [" ".join([*argv[: -len(node.declared)], *_assignments(node, False)])]
        elif node and node.assignments:
            layers.insert(0, " ".join([*_assignments(node, True), layers[0]]))
        self.commands += layers
        self._heads += layers
        return super().invoke(argv, state, functions)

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
            self.commands += [f"{text} | {tail}" for text in listed for tail in tails]
        return states

    def stage(self, node: ShellNode, state: ShellState, descriptors: dict[str, Stream]) -> str:
        start, outer, self._heads = len(self.commands), self._heads, []
        status = super().stage(node, state, descriptors)
        self._stages_run.append((list(dict.fromkeys(self.commands[start:])), self._heads))
        self._heads = outer + self._heads[:4]
        return status


def _assignments(node: Simple, leading: bool) -> list[str]:
    return [f"{each.name}={_spelled(each.value)}" for each in (node.assignments if leading else node.declared)]
