"""Reading one simple command: assignments, words, redirects and the heredocs that follow its line."""

import re

from covenant.shell.syntax.cursor import DIGITS, NAME, Cursor
from covenant.shell.syntax.nodes import Assignment, Redirect, Script, Simple, Substitution, TextPart, Word, plain
from covenant.shell.syntax.words import BREAKS, BadSyntax, WordReader

DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>")
_DESCRIPTOR = re.compile(r"(?:[0-9]+|\{\w+\})(?=[<>])", re.ASCII)


class CommandReader(WordReader):
    def __init__(self, text: str, depth: int = 0, zsh: bool = False) -> None:
        super().__init__(text, depth, zsh)
        self.heredocs: list[Redirect] = []
        self.awaited: list[tuple[Redirect, str, bool]] = []  # With the delimiter, and whether that was quoted.
        self.enclosed = False

    def skip_blanks(self) -> None:
        self.take_run(" \t")
        while self.take("\\\n"):
            self.take_run(" \t")
        if self.at("#"):
            self.take_until("\n")

    def skip_lines(self) -> None:
        self.skip_blanks()
        while self.take("\n"):
            for heredoc in self.awaited:
                self._read_body(*heredoc)
            self.awaited = []
            self.skip_blanks()

    def required_word(self) -> Word:
        self.skip_blanks()
        if word := self.word():
            return word
        raise BadSyntax

    def simple(self) -> Simple:
        command, start = Simple(), self.position
        while self._element(command):
            self.skip_blanks()
        if not (command.words or command.assignments or command.redirects):
            raise BadSyntax
        command.source = self.text[start : self.position]
        return command

    def _element(self, command: Simple) -> bool:
        if self.zsh and self.keyword() == "}":  # It needs no semicolon before it.
            return False
        if redirect := self.redirect():
            command.redirects.append(redirect)
        elif not command.words and (assignment := self._assignment()):
            command.assignments.append(assignment)
        elif command.words and plain(command.words[0][:2]) in DECLARATIONS and (assignment := self._assignment()):
            command.declared.append(assignment)
        elif word := self.word():
            command.words.append(word)
        else:
            return False
        return True

    def _assignment(self) -> Assignment | None:
        start = self.position
        name = self.take_run(NAME)
        index = None
        if name and self._at_subscript():
            index = self.bracketed("[", "]")[1:-1]
        operator = self.take("=", "+=")
        if not name or name[0] in DIGITS or not operator:
            self.position = start
            return None
        append = operator == "+="
        if self.take("("):
            return Assignment(name, index, append, elements=self._elements())
        return Assignment(name, index, append, value=self.word())

    def _at_subscript(self) -> bool:
        """Looks ahead without parsing, so that nested subscripts are not read twice at every level."""
        if not self.at("["):
            return False
        ahead = self.text[self.position : self.position + 200]
        level = 0
        for offset, char in enumerate(ahead):
            if char == "[":
                level += 1
            elif char == "]":
                level -= 1
            if not level:
                return ahead.startswith(("=", "+="), offset + 1)
        return False

    def _elements(self) -> list[Word]:
        words = []
        self.skip_lines()
        while not self.take(")"):
            key: Word = []
            if self._at_subscript():
                key = self.bracketed("[", "]")
            words.append(key + self.required_word())
            self.skip_lines()
        return words

    def redirect(self) -> Redirect | None:
        start = self.position
        descriptor = self.take_match(_DESCRIPTOR).strip("{}")
        if not self.at(("<", ">", "&>")) or self.at(("<(", ">(")):
            self.position = start
            return None
        operator = self.take(*_REDIRECTS)
        if self.zsh and operator == ">>" and self.take("&"):
            operator = "&>>"
        if self.zsh and operator in (">", ">>", ">&", "&>", "&>>"):
            self.take("!", "|")  # Either one overrides `noclobber`.
        self.skip_blanks()
        start = self.position
        redirect = Redirect(descriptor, operator, self.required_word())
        if operator in ("<<", "<<-"):
            self._await_body(redirect, self.text[start : self.position].replace("\\\n", ""))
        return redirect

    def _await_body(self, redirect: Redirect, spelling: str) -> None:
        bare = spelling.replace("'", "").replace('"', "").replace("\\", "")
        self.awaited.append((redirect, plain(redirect.target) or bare, bare != spelling))
        redirect.target = []

    def _read_body(self, redirect: Redirect, delimiter: str, quoted: bool) -> None:
        indent = "\t" if redirect.operator == "<<-" else ""
        start = self.position
        end = self._pass_delimiter(delimiter, indent, quoted)
        body = self.text[start:end]
        if indent:
            body = "\n".join(line.lstrip(indent) for line in body.split("\n"))
        redirect.span = start, end
        if quoted:
            redirect.target = [TextPart(body, True)]
        else:
            redirect.target = self._interpolate(body)
        self.heredocs.append(redirect)

    def _interpolate(self, body: str) -> Word:
        """A fault in the body fails that one command when it runs; the rest of the script still parses."""
        try:
            return self.expression(body)
        except BadSyntax:
            return [Substitution(Script([], body), "$", True)]

    def _pass_delimiter(self, delimiter: str, indent: str, quoted: bool) -> int:
        """Move past the closing line, and return where the body ends."""
        line_start = self.position
        continued = ""  # The start of a line that a backslash joins to the next.
        while self.peek():
            line = self.take_until("\n").lstrip(indent)
            line_end = self.position
            self.take("\n")
            backslashes = len(line) - len(line.rstrip("\\"))
            if not quoted and backslashes % 2:
                continued = (continued + line[:-1])[: len(delimiter) + 1]
                continue
            if continued + line == delimiter:
                return line_start
            if self.enclosed and not continued and line.startswith(delimiter + ")"):
                self.position = line_end - len(line) + len(delimiter)
                return line_start
            continued = ""
            line_start = self.position
        return len(self.text)

    def keyword(self) -> str:
        """The unquoted word that stands here, if it is short enough to be reserved."""
        ahead = self.text[self.position : self.position + 10].replace("\\\n", " ")
        return Cursor(ahead).take_until(BREAKS)

    def take_keyword(self, *keywords: str) -> str:
        self.skip_blanks()
        found = self.keyword()
        if found in keywords:
            return self.take(found)
        return ""

    def expect_keyword(self, keyword: str) -> None:
        if not self.take_keyword(keyword):
            raise BadSyntax
