"""Expanding words in one state of the shell."""

from __future__ import annotations

from covenant.shell.streams import Stream
from covenant.shell.syntax.nodes import Arithmetic, Parameter, Substitution, TextPart
from covenant.shell.values import MAX_TEXT, OR, UNKNOWN, Exhausted, either, integer, split_lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.interpreter import Shell
    from covenant.shell.state import ShellState, Value
    from covenant.shell.syntax.nodes import Assignment, Part, Word

# A word expands to pieces, each with what may still happen to it. GAP parts the elements of `"$@"`.
QUOTED, BARE, SPLITTABLE, GAP = range(4)
Piece = tuple[str, int]

_WILDCARDS = "*?[("
_ESCAPES = {ord(char): "\\" + char for char in "*?[]()|\\"}
_FIRST_PIPE = 63


class Expander:
    __slots__ = ("shell", "state")

    def __init__(self, shell: Shell, state: ShellState) -> None:
        self.shell, self.state = shell, state

    def variants(self, words: list[Word]) -> list[list[str]]:
        """The argument lists that the words may give: enough of them for each possible value to occur once."""
        expanded = [self.pieces(each) for word in words for each in _braces(word)]
        chosen = self._choices(expanded)
        return [[field for pieces in choice for field in self._finish(pieces)] for choice in chosen]

    def fields(self, words: list[Word]) -> list[str]:
        """Every argument that the words may give."""
        return [field for word in words for variant in self.variants([word]) for field in variant]

    def text(self, word: Word) -> str:
        """One value, neither split nor globbed."""
        return either("".join(text for text, _ in choice[0]) for choice in self._choices([self.pieces(word)]))

    def pattern(self, word: Word) -> str:
        return _pattern(self.pieces(word))

    def _choices(self, words: list[list[Piece]]) -> list[list[list[Piece]]]:
        count = 1 + max((text.count(OR) for pieces in words for text, _ in pieces), default=0)
        if count == 1:
            return [words]
        self.shell.budget.spend(count * (1 + sum(map(len, words)) // 20))
        options = [[(text.split(OR), kind) for text, kind in pieces] for pieces in words]
        return [
            [[(texts[turn % len(texts)], kind) for texts, kind in pieces] for pieces in options]
            for turn in range(count)
        ]

    def pieces(self, word: Word) -> list[Piece]:
        pieces = [piece for part in word for piece in self._part(part)]
        size = sum(len(text) for text, _ in pieces)
        if size > MAX_TEXT:
            raise Exhausted
        self.shell.budget.spend(size // 4096)
        if pieces and pieces[0][1] == BARE and pieces[0][0].startswith("~"):
            user, slash, rest = pieces[0][0].partition("/")
            home = {"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}.get(user)
            pieces[:1] = [(self.scalar(home) if home else UNKNOWN, QUOTED), (slash + rest, BARE)]
        return pieces

    def _part(self, part: Part) -> list[Piece]:
        if isinstance(part, TextPart):
            return [(part.text, QUOTED if part.quoted else BARE)]
        kind = QUOTED if part.quoted else SPLITTABLE
        if isinstance(part, Parameter):
            from covenant.shell.expansion.parameters import expand

            return expand(self, part, kind)
        return [(self.calculate(part.expression) if isinstance(part, Arithmetic) else self._substitute(part), kind)]

    def _substitute(self, part: Substitution) -> str:
        if part.kind == "$":
            text = self.shell.capture(part.body, self.state).text()
            return either(split_lines(text)) if OR in text else text.rstrip("\n").replace("\0", "")
        number = str(_FIRST_PIPE + len(self.shell.pipes))
        self.shell.pipes[number] = Stream()
        if part.kind == "<":
            self.shell.pipes[number].add(self.shell.capture(part.body, self.state))
        else:
            self.shell.subshell(part.body, self.state, {"0": Stream(UNKNOWN)})
        return f"/dev/fd/{number}"

    def calculate(self, expression: Word) -> str:
        from covenant.shell.expansion.arithmetic import calculate

        return calculate(self, self.text(expression))

    def value(self, name: str) -> Value:
        state, name = self.state, self.state.referent(name)
        if name in ("PWD", "_"):
            return state.cwd if name == "PWD" else self.shell.last_argument
        if name in state.variables:
            return state.variables[name]
        if name in ("@", "*"):
            return {str(index): text for index, text in enumerate(state.arguments[1:])}
        if name == "#":
            return UNKNOWN if UNKNOWN in state.arguments else str(len(state.arguments) - 1)
        if (index := integer(name)) is not None:
            return state.arguments[index] if index < len(state.arguments) else _beyond(state.arguments)
        # The hook's own values of these say nothing about the agent's shell.
        inherited = None if name in ("OLDPWD", "IFS") else self.shell.env.get(name)
        return " \t\n" if name == "IFS" else self.shell.unset_value(name) if inherited is None else inherited

    def scalar(self, name: str) -> str:
        value = self.value(name)
        return value.get("0", "") if isinstance(value, dict) else value or ""

    def assigned(self, assignment: Assignment) -> Value:
        if assignment.elements is not None or assignment.index is not None:
            from covenant.shell.expansion.parameters import assigned_array

            return assigned_array(self, assignment)
        earlier: Word = [Parameter(assignment.name, True)] if assignment.append else []
        return self.text(earlier + assignment.value)

    def _finish(self, pieces: list[Piece]) -> list[str]:
        if any(kind in (SPLITTABLE, GAP) for _, kind in pieces):
            separators = self.scalar("IFS") if self.value("IFS") is not None else " \t\n"
            return [name for field in _split(pieces, separators) for name in self._glob(field)]
        return self._glob(pieces) if pieces else []

    def _glob(self, pieces: list[Piece]) -> list[str]:
        literal = "".join(text for text, _ in pieces)
        wild = any(char in text for text, kind in pieces if kind != QUOTED for char in _WILDCARDS)
        if not wild or literal == "[" or "noglob" in self.state.options or self.shell.overlay.disk is None:
            return [literal]
        from covenant.shell.expansion.globs import glob

        found = glob(self.shell.overlay, self.state.cwd, _pattern(pieces), self.state.options)
        return found or ([] if "nullglob" in self.state.options and UNKNOWN not in literal else [literal])


def _beyond(arguments: list[str]) -> Value:
    return UNKNOWN if UNKNOWN in arguments else None


def _braces(word: Word) -> list[Word]:
    if any(isinstance(part, TextPart) and not part.quoted and "{" in part.text and part.text != "{}" for part in word):
        from covenant.shell.expansion.braces import expand_braces

        return expand_braces(word)
    return [word]


def _pattern(pieces: list[Piece]) -> str:
    return "".join(text.translate(_ESCAPES) if kind == QUOTED else text for text, kind in pieces)


def _split(pieces: list[Piece], separators: str) -> list[list[Piece]]:
    fields: list[list[Piece]] = [[]]
    to_nul = dict.fromkeys(map(ord, separators.replace(UNKNOWN, " \t\n")), "\0")
    for text, kind in pieces:
        if kind == GAP:
            fields.append([])
        elif kind == SPLITTABLE:
            first, *others = ([(each, BARE)] if each else [] for each in text.translate(to_nul).split("\0"))
            fields[-1] += first
            fields += others
        else:
            fields[-1].append((text, kind))
    return [field for field in fields if field]
