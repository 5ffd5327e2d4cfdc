"""Expanding words in one state of the shell."""

from covenant.shell.expansion.arithmetic import calculate
from covenant.shell.expansion.braces import expand_braces
from covenant.shell.expansion.globs import glob
from covenant.shell.expansion.parameters import assigned_array, expand
from covenant.shell.expansion.pieces import BARE, GAP, QUOTED, SPLITTABLE, Piece
from covenant.shell.machine import Shell
from covenant.shell.state import ShellState, Value, elements_of
from covenant.shell.streams import Stream
from covenant.shell.syntax.nodes import Arithmetic, Assignment, Parameter, Part, Substitution, TextPart, Word
from covenant.shell.values import MAX_TEXT, OR, UNKNOWN, Exhausted, either, integer, numbered, split_lines

_WILDCARDS = "*?[("
_ESCAPES = {ord(char): "\\" + char for char in "*?[]()|\\"}
_FIRST_PIPE = 63
_BLANKS = " \t\n"
_TILDES = {"~": "HOME", "~+": "PWD", "~-": "OLDPWD"}


class Expander:
    def __init__(self, shell: Shell, state: ShellState) -> None:
        self.shell = shell
        self.state = state

    def variants(self, words: list[Word]) -> list[list[str]]:
        """The argument lists that the words may give: enough of them for each possible value to occur once."""
        expanded = [self.pieces(each) for word in words for each in _braces(word)]
        variants = []
        for choice in self._choices(expanded):
            variants.append([field for pieces in choice for field in self._finish(pieces)])
        return variants

    def fields(self, words: list[Word]) -> list[str]:
        """Every argument that the words may give."""
        return [field for word in words for variant in self.variants([word]) for field in variant]

    def text(self, word: Word) -> str:
        """One value, neither split nor globbed."""
        return either(_literal(pieces) for (pieces,) in self._choices([self.pieces(word)]))

    def pattern(self, word: Word) -> str:
        return _pattern(self.pieces(word))

    def _choices(self, words: list[list[Piece]]) -> list[list[list[Piece]]]:
        """The words once for each turn, in which every piece takes the next of its possible texts."""
        turns = 1 + max((text.count(OR) for pieces in words for text, _ in pieces), default=0)
        if turns == 1:
            return [words]
        self.shell.budget.spend(turns * (1 + sum(map(len, words)) // 20))
        choices: list[list[list[Piece]]] = [[] for _ in range(turns)]
        for pieces in words:
            possible = [(text.split(OR), kind) for text, kind in pieces]
            for turn, choice in enumerate(choices):
                choice.append([(texts[turn % len(texts)], kind) for texts, kind in possible])
        return choices

    def pieces(self, word: Word) -> list[Piece]:
        pieces = [piece for part in word for piece in self._part(part)]
        size = sum(len(text) for text, _ in pieces)
        if size > MAX_TEXT:
            raise Exhausted
        self.shell.budget.spend(size // 4096)
        if pieces and pieces[0][1] == BARE and pieces[0][0].startswith("~"):
            pieces[:1] = self._tilde(pieces[0][0])
        return pieces

    def _tilde(self, text: str) -> list[Piece]:
        user, slash, rest = text.partition("/")
        folder = UNKNOWN
        if user in _TILDES:
            folder = self.scalar(_TILDES[user])
        return [(folder, QUOTED), (slash + rest, BARE)]

    def _part(self, part: Part) -> list[Piece]:
        if isinstance(part, TextPart):
            return [(part.text, QUOTED if part.quoted else BARE)]
        kind = QUOTED if part.quoted else SPLITTABLE
        if isinstance(part, Parameter):
            return expand(self, part, kind)
        if isinstance(part, Arithmetic):
            return [(self.calculate(part.expression), kind)]
        return [(self._substitute(part), kind)]

    def _substitute(self, part: Substitution) -> str:
        if part.kind == "$":
            text = self.shell.capture(part.body, self.state).text()
            if OR in text:
                return either(split_lines(text))
            return text.rstrip("\n").replace("\0", "")
        number = str(_FIRST_PIPE + len(self.shell.pipes))
        self.shell.pipes[number] = Stream()
        if part.kind == "<":
            self.shell.pipes[number].add(self.shell.capture(part.body, self.state))
        else:
            self.shell.subshell(part.body, self.state, {"0": Stream(UNKNOWN)})
        return f"/dev/fd/{number}"

    def calculate(self, expression: Word) -> str:
        return calculate(self, self.text(expression))

    def value(self, name: str) -> Value:
        name = self.state.referent(name)
        if name == "PWD":
            return self.state.cwd
        if name == "_":
            return self.shell.last_argument
        if name in self.state.variables:
            return self.state.variables[name]
        if name in ("@", "*", "#") or integer(name) is not None:
            return self._positional(name)
        # The hook's own values of IFS and OLDPWD say nothing about the agent's shell.
        if name == "IFS":
            return _BLANKS
        if name in self.shell.env and name != "OLDPWD":
            return self.shell.env[name]
        return self.shell.unset_value(name)

    def _positional(self, name: str) -> Value:
        arguments = self.state.arguments
        if name in ("@", "*"):
            return numbered(arguments[1:])
        if name != "#" and 0 <= int(name) < len(arguments):
            return arguments[int(name)]
        if UNKNOWN in arguments:  # It may stand for any number of them.
            return UNKNOWN
        if name == "#":
            return str(len(arguments) - 1)
        return None

    def scalar(self, name: str) -> str:
        return elements_of(self.value(name)).get("0", "")

    def assigned(self, assignment: Assignment) -> Value:
        if assignment.elements is not None or assignment.index is not None:
            return assigned_array(self, assignment)
        if assignment.append:
            return self.text([Parameter(assignment.name, True), *assignment.value])
        return self.text(assignment.value)

    def _finish(self, pieces: list[Piece]) -> list[str]:
        """Split a word into fields, and expand the globs among them."""
        if not pieces:
            return []
        if not any(kind in (SPLITTABLE, GAP) for _, kind in pieces):
            return self._glob(pieces)
        separators = _BLANKS
        if self.value("IFS") is not None:
            separators = self.scalar("IFS")
        return [name for field in _split(pieces, separators) for name in self._glob(field)]

    def _glob(self, pieces: list[Piece]) -> list[str]:
        literal = _literal(pieces)
        options = self.state.options
        wild = any(char in text for text, kind in pieces if kind != QUOTED for char in _WILDCARDS)
        if not wild or literal == "[" or "noglob" in options or self.shell.overlay.disk is None:
            return [literal]
        found = glob(self.shell.overlay, self.state.cwd, _pattern(pieces), options)
        if found or ("nullglob" in options and UNKNOWN not in literal):
            return found
        return [literal]


def _literal(pieces: list[Piece]) -> str:
    return "".join(text for text, _ in pieces)


def _braces(word: Word) -> list[Word]:
    if any(isinstance(part, TextPart) and not part.quoted and "{" in part.text and part.text != "{}" for part in word):
        return expand_braces(word)
    return [word]


def _pattern(pieces: list[Piece]) -> str:
    return "".join(text.translate(_ESCAPES) if kind == QUOTED else text for text, kind in pieces)


def _split(pieces: list[Piece], separators: str) -> list[list[Piece]]:
    fields: list[list[Piece]] = [[]]
    to_nul = dict.fromkeys(map(ord, separators.replace(UNKNOWN, _BLANKS)), "\0")
    for text, kind in pieces:
        if kind == GAP:
            fields.append([])
        elif kind == SPLITTABLE:
            for index, chunk in enumerate(text.translate(to_nul).split("\0")):
                if index:
                    fields.append([])
                if chunk:
                    fields[-1].append((chunk, BARE))
        else:
            fields[-1].append((text, kind))
    return [field for field in fields if field]
