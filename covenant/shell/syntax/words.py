"""Reading one word: quotes, escapes and everything that starts with `$`."""

import re

from covenant.core.errors import Failure
from covenant.shell.syntax.cursor import DIGITS, NAME, Cursor
from covenant.shell.syntax.escapes import unescape
from covenant.shell.syntax.nodes import Arithmetic, Parameter, Part, Script, Substitution, TextPart, Word

MAX_DEPTH = 200
BREAKS = " \t\n;&|<>()"
_BARE_SUBSCRIPT = re.compile(r"\[[\w@*$-]+\]")  # Of zsh's `$name[1]`.
_BARE_MODIFIERS = re.compile(r"(?::[htre])+")  # Of zsh's `$name:t`.
_EXPANSION_FLAGS = re.compile(r"[=~^]+(?=\w)")  # With these zsh splits and globs a value, as we do anyway.
# zsh's `*.py(N)` and `*(.om[1])` select among the matches. All of the matches are taken.
_GLOB_QUALIFIERS = re.compile(r"(?<!=)\((?:[ND./@*^-]|[oO][mLn]|\[\d+(?:,\d+)?\])+\)(?![^\s;&|)])")
_SPECIAL_NAMES = frozenset("@*#?-$!" + DIGITS)
_OPERATORS = (":-", ":=", ":?", ":+", "##", "%%", "//", "/#", "/%", "^^", ",,", *"-=?+#%/^,:@")


class BadSyntax(Exception):
    """Bash would refuse this text."""


def too_deep() -> Failure:
    return Failure("too-deep", f"the command nests more than {MAX_DEPTH} levels deep")


class WordReader(Cursor):
    """The parser adds the two methods that read commands inside a word."""

    def __init__(self, text: str, depth: int = 0, zsh: bool = False) -> None:
        super().__init__(text)
        self.zsh = zsh
        self.depth = depth

    def enclosed_script(self) -> Script:
        """The commands up to and including the closing parenthesis."""
        raise NotImplementedError

    def script(self) -> Script:
        raise NotImplementedError

    def within(self, text: str) -> "WordReader":
        return type(self)(text, self.depth, self.zsh)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep()

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise BadSyntax

    def word(self, stops: str = BREAKS, weak_quotes: bool = False) -> Word:
        """Unquoted text up to one of `stops`. `weak_quotes` stay and stop no expansion, as in `"${a:-'$b'}"`."""
        parts: Word = []
        while char := self.peek():
            if char in "<>" and self.peek(1) == "(":
                self.position += 2
                parts.append(Substitution(self.enclosed_script(), char, True))
            elif self.zsh and not parts and "(" in stops and self.take("=("):  # As `<(`, through a file.
                parts.append(Substitution(self.enclosed_script(), "<", True))
            elif char == "(" and self.zsh and char in stops and parts and self.take_match(_GLOB_QUALIFIERS):
                break
            elif char == "(" and char in stops and parts and self.text[self.position - 1] in "?*+@!":
                parts += self.bracketed("(", ")")
            elif char in stops:
                break
            elif weak_quotes and self.take("'"):
                parts += self.expression("'" + self._up_to("'") + "'")
            else:
                parts += self._unquoted_piece(char, stops)
        return parts

    def bracketed(self, opening: str, closing: str) -> Word:
        """A balanced group with its brackets, in which blanks and operators are plain text."""
        parts: Word = []
        level = 0
        while bracket := self.take(opening, closing):
            level += 1 if bracket == opening else -1
            parts.append(TextPart(bracket, False))
            if not level:
                return parts
            parts += self.word(opening + closing)
        raise BadSyntax

    def _unquoted_piece(self, char: str, stops: str) -> Word:
        if char in "$`":
            return self._expansion(quoted=False)
        self.position += 1
        if char == "\\":
            escaped = self.take_character()
            if escaped == "\n":
                return []
            return [TextPart(escaped or "\\", True)]
        if char == "'":
            return [TextPart(self._up_to("'"), True)]
        if char == '"':
            return self._double_quoted()
        return [TextPart(char + self.take_until(stops + "\\'\"$`<>"), False)]

    def _up_to(self, closing: str) -> str:
        start, end = self.position, self.text.find(closing, self.position)
        if end < 0:
            raise BadSyntax
        self.position = end + 1
        return self.text[start:end]

    def _up_to_unescaped(self, closing: str) -> str:
        start = self.position
        self.take_until(closing + "\\")
        while self.take("\\"):
            self.position += 1
            self.take_until(closing + "\\")
        self.expect(closing)
        return self.text[start : self.position - 1]

    def _double_quoted(self) -> Word:
        parts = self.interpolated('"')
        self.expect('"')
        return parts or [TextPart("", True)]

    def interpolated(self, closing: str = "") -> Word:
        """Text in which only `$`, backticks and some backslashes count: double quotes, or a heredoc's body."""
        parts: Word = []
        while self.peek() not in ("", closing):
            if self.at(("$", "`")):
                parts += self._expansion(True, closing)
            elif self.take("\\\n"):
                parts.append(TextPart("", True))
            elif self.take("\\"):
                escaped = self.take("$", "`", "\\", closing)
                parts.append(TextPart(escaped or "\\", True))
            else:
                parts.append(TextPart(self.take_until("$`\\" + closing), True))
        return parts

    def _expansion(self, quoted: bool, closing: str = "") -> Word:
        if self.take("`"):
            return [self._backticks(quoted, closing)]
        self.position += 1
        if not quoted and self.take('"'):
            return self._double_quoted()
        if not quoted and self.take("'"):
            return [TextPart(unescape(self._up_to_unescaped("'")).partition("\0")[0], True)]
        return [self._dollar(quoted)]

    def _dollar(self, quoted: bool) -> Part:
        expression = self.arithmetic()
        if expression is not None:
            return Arithmetic(self.expression(expression), quoted)
        if self.take("("):
            return Substitution(self.enclosed_script(), "$", quoted)
        if self.take("["):
            return Arithmetic(self.expression(self._up_to("]")), quoted)
        if self.take("{"):
            return self._braced(quoted)
        if self.zsh:
            self.take_match(_EXPANSION_FLAGS)
        if name := self._special_name() or self.take_run(NAME):
            parameter = Parameter(name, quoted)
            if self.zsh and (subscript := self.take_match(_BARE_SUBSCRIPT)):
                parameter.index = self.expression(subscript[1:-1])
            if self.zsh and (modifiers := self.take_match(_BARE_MODIFIERS)):
                parameter.operator, parameter.operand = ":", [TextPart(modifiers[1:], False)]
            return parameter
        return TextPart("$", quoted)

    def _special_name(self) -> str:
        if self.peek() in _SPECIAL_NAMES:
            return self.take_character()
        return ""

    def _backticks(self, quoted: bool, closing: str) -> Substitution:
        """A backslash escapes `"` only inside double quotes, and not in a heredoc."""
        pieces = self._up_to_unescaped("`").split("\\\\")
        for char in "$`" + closing:
            pieces = [piece.replace("\\" + char, char) for piece in pieces]
        return Substitution(self.within("\\".join(pieces)).script(), "$", quoted)

    def arithmetic(self) -> str | None:
        """The text between `((` and `))`. None, without moving, where the parentheses open two subshells."""
        start = self.position
        if not self.take("(("):
            return None
        level = 2
        while level > 1 and self.peek():
            self.take_until("()")
            if self.take("("):
                level += 1
            elif self.take(")"):
                level -= 1
            if level > MAX_DEPTH:
                raise too_deep()
        if level == 1 and self.take(")"):
            return self.text[start + 2 : self.position - 2]
        self.position = start
        return None

    def expression(self, text: str) -> Word:
        reader = self.within(text)
        reader.descend()
        return reader.interpolated()

    def _braced(self, quoted: bool) -> Parameter:
        self.descend()
        if self.zsh:
            self.take_match(_EXPANSION_FLAGS)
        prefix = ""
        if self.peek(1) not in ("}", ":"):
            prefix = self.take("#", "!")
        parameter = Parameter(self.take_run(NAME) or self._special_name(), quoted, prefix)
        if self.at("["):
            parameter.index = self.bracketed("[", "]")[1:-1]
        parameter.operator = self.take(*_OPERATORS)
        if parameter.operator.startswith("/"):
            parameter.operand = self.word("/}")
        else:
            weak_quotes = quoted and parameter.operator.endswith(("-", "=", "+"))
            parameter.operand = self.word("}", weak_quotes)
        if self.take("/"):
            parameter.replacement = self.word("}")
        self.expect("}")
        self.depth -= 1
        return parameter
