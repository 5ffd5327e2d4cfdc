"""A rough tokenizer for awk, JavaScript, Perl, Ruby and PHP: enough to tell strings from code."""

from msgspec import Struct

from covenant.shell.syntax.cursor import NAME, Cursor
from covenant.shell.syntax.escapes import unescape

WORD, STRING, PATTERN, MARK = range(4)
_BEFORE_PATTERN = ("if", "unless", "return", "and", "or", "not", "while", "split", "grep", "when", "until")
_PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_QUOTE_WORDS = {"q": "'", "qq": '"', "qx": "`"}
_PATTERN_WORDS = {"m": 1, "qr": 1, "s": 2, "y": 2, "tr": 2}
_OPERATORS = (">>", "||", "&&", "==", "=>", "->", "=~", "!=", ">=", "<=")
_MAX_EXPRESSION = 400


class Token(Struct, frozen=True, eq=False):
    kind: int
    text: str
    quote: str = ""  # The character that opened a string.

    def is_one_of(self, *texts: str) -> bool:
        return self.kind in (WORD, MARK) and self.text in texts


def tokenize(code: str, comment: str, quotes: str = "\"'`", quote_words: bool = False) -> list[Token]:
    return _Tokenizer(code).tokens(comment, quotes, quote_words)


class _Tokenizer(Cursor):
    def tokens(self, comment: str, quotes: str, quote_words: bool) -> list[Token]:
        found = [Token(MARK, ";")]
        while char := self.peek():
            if self.take_run(" \t\r") or self._comment(comment):
                continue
            if char in quotes:
                found.append(Token(STRING, unescape(self._quoted()), char))
            elif self.at(("%x(", "%x{", "%x[")):  # Ruby's other spelling of backticks.
                self.take("%x")
                found.append(Token(STRING, self._quoted(), "`"))
            elif char == "/" and _starts_operand(found[-1]):
                found.append(Token(PATTERN, self._quoted()))
            elif quote_words and self._at_angle_glob():
                found += [Token(WORD, "glob"), Token(MARK, "("), Token(STRING, self._quoted(), "'"), Token(MARK, ")")]
            elif word := self.take("$#", "$", "@") + self.take_run(NAME):
                special = quote_words and not found[-1].is_one_of("->", "-") and self._quote_like(word)
                found += special or [Token(WORD, word)]
            else:
                found.append(Token(MARK, self.take(*_OPERATORS, char)))
        return found[1:]

    def _at_angle_glob(self) -> bool:
        """Perl's `<*.txt>`."""
        if not self.at("<"):
            return False
        inside, closed, _ = self.text[self.position : self.position + 200].partition(">")
        return bool(closed) and "*" in inside and " " not in inside

    def _comment(self, openings: str) -> bool:
        if "//" in openings and self.take("/*"):
            end = self.text.find("*/", self.position)
            self.position = len(self.text) if end < 0 else end + 2
            return True
        return self.at(tuple(openings.split())) and bool(self.take_until("\n"))

    def _quoted(self) -> str:
        """The text between the delimiter that stands here and its partner."""
        opening = self.take_character()
        closing = _PAIRS.get(opening, opening)
        start = self.position
        level = 1
        while char := self.take_character():
            if char == "\\":
                self.position += 1
            elif char == closing:
                level -= 1
            elif char == opening:
                level += 1
            if not level:
                return self.text[start : self.position - 1]
        return self.text[start:]

    def _quote_like(self, word: str) -> list[Token]:
        """Perl's `q(...)` and `s/.../.../`."""
        if self.peek() not in tuple("/|#!{([<~:@%"):
            return []
        if word == "qw":
            return [Token(STRING, each, "w") for each in self._quoted().split()]
        if word in _QUOTE_WORDS:
            return [Token(STRING, self._quoted(), _QUOTE_WORDS[word])]
        if word not in _PATTERN_WORDS:
            return []
        paired = self.peek() in _PAIRS
        text = self._quoted()
        if _PATTERN_WORDS[word] == 2:
            if not paired:  # The delimiter that closed the pattern also opens the replacement.
                self.position -= 1
            text = self._quoted()
        if word == "s" and "e" in self.take_run(NAME):  # The replacement is code.
            return [Token(PATTERN, text), *tokenize(text, "#")]
        return [Token(PATTERN, text)]


def _starts_operand(previous: Token) -> bool:
    return (previous.kind == MARK and previous.text not in ")]") or previous.is_one_of(*_BEFORE_PATTERN)


def expression_at(tokens: list[Token], start: int, stops: tuple[str, ...]) -> list[Token]:
    """The tokens up to a stop outside brackets, or to the bracket that closes the enclosing one."""
    ahead = tokens[start : start + _MAX_EXPRESSION]
    level = 0
    for count, token in enumerate(ahead):
        if token.is_one_of("(", "[", "{"):
            level += 1
        elif token.is_one_of(")", "]", "}"):
            level -= 1
        if level < 0 or (not level and token.is_one_of(*stops)):
            return ahead[:count]
    return ahead


def last_operand(tokens: list[Token]) -> list[Token]:
    """The last token, or the whole bracketed group that it closes."""
    level = 0
    for start in reversed(range(len(tokens))):
        level += tokens[start].is_one_of(")", "]") - tokens[start].is_one_of("(", "[")
        if level <= 0:
            return tokens[start:]
    return []


def split_at(tokens: list[Token], *marks: str) -> list[list[Token]]:
    groups, start = [], 0
    while start < len(tokens):
        groups.append(expression_at(tokens, start, marks))
        start += len(groups[-1]) + 1
    return groups
