"""A rough tokenizer for awk, JavaScript, Perl, Ruby and PHP: enough to tell strings from code."""

from __future__ import annotations

from covenant.shell.syntax.escapes import unescape
from covenant.shell.syntax.words import NAME, WordReader

WORD, STRING, PATTERN, MARK = range(4)
_BEFORE_PATTERN = ("if", "unless", "return", "and", "or", "not", "while", "split", "grep", "when", "until")
_PAIRS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_QUOTE_WORDS = {"q": "'", "qq": '"', "qw": "w", "qx": "`"}
_PATTERN_WORDS = {"m": 1, "qr": 1, "s": 2, "y": 2, "tr": 2}


class Token:
    """`quote` is the character that opened a string."""

    __slots__ = ("kind", "quote", "text")

    def __init__(self, kind: int, text: str, quote: str = "") -> None:
        self.kind, self.text, self.quote = kind, text, quote

    def is_one_of(self, *texts: str) -> bool:
        return self.kind in (WORD, MARK) and self.text in texts


def tokenize(code: str, comment: str, quotes: str = "\"'`", quote_words: bool = False) -> list[Token]:
    return _Tokenizer(code).tokens(comment, quotes, quote_words)


class _Tokenizer(WordReader):
    def tokens(self, comment: str, quotes: str, quote_words: bool) -> list[Token]:
        found = [Token(MARK, ";")]
        while char := self.peek():
            if self.take_run(" \t\r") or self._comment(comment):
                continue
            if char in quotes:
                found.append(Token(STRING, unescape(self._quoted()), char))
            elif self.at(("%x(", "%x{", "%x[")) and self.take("%x"):  # Ruby's other spelling of backticks.
                found.append(Token(STRING, self._quoted(), "`"))
            elif char == "/" and _starts_operand(found[-1]):
                found.append(Token(PATTERN, self._quoted()))
            elif quote_words and (pattern := self._angle_glob()):
                found += [Token(WORD, "glob"), Token(MARK, "("), Token(STRING, pattern, "'"), Token(MARK, ")")]
            elif word := self.take("$#", "$", "@") + self.take_run(NAME):
                special = quote_words and not found[-1].is_one_of("->", "-") and self._quote_like(word)
                found += special or [Token(WORD, word)]
            else:
                found.append(Token(MARK, self.take(">>", "||", "&&", "==", "=>", "->", "=~", "!=", ">=", "<=", char)))
        return found[1:]

    def _comment(self, openings: str) -> bool:
        if "//" in openings and self.take("/*"):
            end = self.text.find("*/", self.position)
            self.position = len(self.text) if end < 0 else end + 2
            return True
        return self.at(tuple(openings.split())) and bool(self.take_until("\n"))

    def _angle_glob(self) -> str:
        """Perl's `<*.txt>`."""
        ahead = self.text[self.position : self.position + 200] if self.at("<") else ""
        inside, closed, _ = ahead.partition(">")
        return self._quoted() if closed and "*" in inside and " " not in inside else ""

    def _quoted(self) -> str:
        opening = self.take(self.peek())
        closing, start, level = _PAIRS.get(opening, opening), self.position, 1
        while level and (char := self.peek()):
            self.position += 1 + (char == "\\")
            level += -1 if char == closing else char == opening
        return self.text[start : self.position - (not level)]

    def _quote_like(self, word: str) -> list[Token]:
        """Perl's `q(...)` and `s/.../.../`."""
        if self.peek() not in tuple("/|#!{([<~:@%"):
            return []
        if word in _QUOTE_WORDS:
            text = self._quoted()
            return [Token(STRING, each, _QUOTE_WORDS[word]) for each in (text.split() if word == "qw" else [text])]
        if word not in _PATTERN_WORDS:
            return []
        paired, text = self.peek() in _PAIRS, self._quoted()
        if _PATTERN_WORDS[word] == 2:
            self.position -= not paired
            text = self._quoted()
        evaluated = word == "s" and "e" in self.take_run(NAME)
        return [Token(PATTERN, text), *(tokenize(text, "#") if evaluated else [])]


def _starts_operand(previous: Token) -> bool:
    return (previous.kind == MARK and previous.text not in ")]") or previous.is_one_of(*_BEFORE_PATTERN)


def expression_at(tokens: list[Token], start: int, stops: tuple[str, ...]) -> list[Token]:
    """The tokens up to a stop outside brackets, or to the bracket that closes the enclosing one."""
    level, end = 0, start
    while end < min(len(tokens), start + 400):
        level += tokens[end].is_one_of("(", "[", "{") - tokens[end].is_one_of(")", "]", "}")
        if level < 0 or (not level and tokens[end].is_one_of(*stops)):
            break
        end += 1
    return tokens[start:end]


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
