"""Reading one word: quotes, escapes and everything that starts with `$`."""

from __future__ import annotations

from covenant.core.errors import Failure
from covenant.shell.syntax.nodes import Arithmetic, Parameter, Part, Script, Substitution, TextPart, Word

MAX_DEPTH = 200
BREAKS = " \t\n;&|<>()"
DIGITS = "0123456789"
NAME = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_" + DIGITS
_SPECIAL_NAMES = frozenset("@*#?-$!" + DIGITS)
_OPERATORS = (":-", ":=", ":?", ":+", "##", "%%", "//", "/#", "/%", "^^", ",,", *"-=?+#%/^,:@")


class BadSyntax(Exception):
    """Bash would refuse this text."""


def too_deep() -> Failure:
    return Failure("too-deep", f"the command nests more than {MAX_DEPTH} levels deep")


class WordReader:
    """A position in a text. The parser adds the two methods that read commands inside a word."""

    def __init__(self, text: str, depth: int = 0) -> None:
        self.text, self.position, self.depth = text, 0, depth

    def enclosed_script(self) -> Script:
        """The commands up to and including the closing parenthesis."""
        raise NotImplementedError

    def script(self) -> Script:
        raise NotImplementedError

    def within(self, text: str) -> WordReader:
        return type(self)(text, self.depth)

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            raise too_deep()

    def peek(self, offset: int = 0) -> str:
        return self.text[self.position + offset : self.position + offset + 1]

    def at(self, prefix: str | tuple[str, ...]) -> bool:
        return self.text.startswith(prefix, self.position)

    def take(self, *candidates: str) -> str:
        """Pass the first candidate that stands here and return it, or return nothing."""
        for candidate in candidates:
            if self.text.startswith(candidate, self.position):
                self.position += len(candidate)
                return candidate
        return ""

    def expect(self, token: str) -> None:
        if not self.take(token):
            raise BadSyntax

    def take_run(self, alphabet: str) -> str:
        text, start = self.text, self.position
        end = start
        while end < len(text) and text[end] in alphabet:
            end += 1
        self.position = end
        return text[start:end]

    def take_until(self, stops: str) -> str:
        text, start = self.text, self.position
        end, size = start, len(text)
        while end < size and text[end] not in stops:
            end += 1
        self.position = end
        return text[start:end]

    def word(self, stops: str = BREAKS, weak_quotes: bool = False) -> Word:
        """Unquoted text up to one of `stops`. `weak_quotes` stay and stop no expansion, as in `"${a:-'$b'}"`."""
        parts: Word = []
        while char := self.peek():
            if char in "<>" and self.peek(1) == "(":
                self.position += 2
                parts.append(Substitution(self.enclosed_script(), char, True))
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
            return self._expansion(False)
        self.position += 1
        if char == "\\":
            escaped = self.peek()
            self.position += len(escaped)
            return [] if escaped == "\n" else [TextPart(escaped or "\\", True)]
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
        while (char := self.peek()) and char != closing:
            if char in "$`":
                parts += self._expansion(True, closing)
            elif self.take("\\"):
                escaped = self.take("$", "`", "\\", "\n", closing)
                parts.append(TextPart("" if escaped == "\n" else escaped or "\\", True))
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
            from covenant.shell.syntax.escapes import unescape

            return [TextPart(unescape(self._up_to_unescaped("'")).partition("\0")[0], True)]
        return [self._dollar(quoted)]

    def _dollar(self, quoted: bool) -> Part:
        if (expression := self.arithmetic()) is not None:
            return Arithmetic(self.expression(expression), quoted)
        if self.take("("):
            return Substitution(self.enclosed_script(), "$", quoted)
        if self.take("["):
            return Arithmetic(self.expression(self._up_to("]")), quoted)
        if self.take("{"):
            return self._braced(quoted)
        name = self.take(self.peek()) if self.peek() in _SPECIAL_NAMES else self.take_run(NAME)
        return Parameter(name, quoted) if name else TextPart("$", quoted)

    def _backticks(self, quoted: bool, closing: str) -> Substitution:
        """A backslash escapes `"` only inside double quotes, and not in a heredoc."""
        pieces = self._up_to_unescaped("`").split("\\\\")
        for char in "$`" + closing:
            pieces = [piece.replace("\\" + char, char) for piece in pieces]
        return Substitution(self.within("\\".join(pieces)).script(), "$", quoted)

    def arithmetic(self) -> str | None:
        """The text between `((` and `))`. None, without moving, where the parentheses open two subshells."""
        start = self.position
        level = 2 if self.take("((") else 0
        while level > 1 and self.peek():
            self.take_until("()")
            level += {"(": 1, ")": -1, "": 0}[self.take("(", ")")]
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
        prefix = self.take("#", "!") if self.peek(1) not in ("}", ":") else ""
        name = self.take_run(NAME) or (self.take(self.peek()) if self.peek() in _SPECIAL_NAMES else "")
        parameter = Parameter(name, quoted, prefix)
        if self.at("["):
            parameter.index = self.bracketed("[", "]")[1:-1]
        parameter.operator = self.take(*_OPERATORS)
        weak_quotes = quoted and parameter.operator.endswith(("-", "=", "+"))
        parameter.operand = self.word("/}" if parameter.operator.startswith("/") else "}", weak_quotes)
        if self.take("/"):
            parameter.replacement = self.word("}")
        self.expect("}")
        self.depth -= 1
        return parameter
