"""Reading one simple command: assignments, words, redirects and the heredocs that follow its line."""

from __future__ import annotations

from covenant.shell.syntax.nodes import Assignment, Redirect, Script, Simple, Substitution, TextPart, Word, plain
from covenant.shell.syntax.words import BREAKS, DIGITS, NAME, BadSyntax, WordReader

DECLARATIONS = ("export", "local", "declare", "typeset", "readonly")
_REDIRECTS = ("<<<", "<<-", "<<", "<>", "<&", "<", ">>", ">|", ">&", ">", "&>>", "&>")


class CommandReader(WordReader):
    def __init__(self, text: str, depth: int = 0) -> None:
        super().__init__(text, depth)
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
        index = self.bracketed("[", "]")[1:-1] if name and self._at_subscript() else None
        operator = self.take("=", "+=")
        if not name or name[0] in DIGITS or not operator:
            self.position = start
            return None
        assignment = Assignment(name, index, operator == "+=")
        if self.take("("):
            assignment.elements = self._elements()
        else:
            assignment.value = self.word()
        return assignment

    def _at_subscript(self) -> bool:
        """Looks ahead without parsing, so that nested subscripts are not read twice at every level."""
        ahead = self.text[self.position : self.position + 200] if self.at("[") else ""
        level = 0
        for offset, char in enumerate(ahead):
            level += (char == "[") - (char == "]")
            if not level:
                return ahead.startswith(("=", "+="), offset + 1)
        return False

    def _elements(self) -> list[Word]:
        words = []
        self.skip_lines()
        while not self.take(")"):
            key = self.bracketed("[", "]") if self._at_subscript() else []
            words.append(key + self.required_word())
            self.skip_lines()
        return words

    def redirect(self) -> Redirect | None:
        start = self.position
        descriptor = self.take_run(DIGITS) or self._named_descriptor()
        possible = self.at(("<", ">") if descriptor else ("<", ">", "&>")) and not self.at(("<(", ">("))
        if not possible:
            self.position = start
            return None
        operator = self.take(*_REDIRECTS)
        self.skip_blanks()
        start = self.position
        redirect = Redirect(descriptor, operator, self.required_word())
        if operator in ("<<", "<<-"):
            self._await_body(redirect, self.text[start : self.position].replace("\\\n", ""))
        return redirect

    def _named_descriptor(self) -> str:
        start = self.position
        if self.take("{") and (name := self.take_run(NAME)) and self.take("}"):
            return name
        self.position = start
        return ""

    def _await_body(self, redirect: Redirect, spelling: str) -> None:
        bare = spelling.replace("'", "").replace('"', "").replace("\\", "")
        self.awaited.append((redirect, plain(redirect.target) or bare, bare != spelling))
        redirect.target = []

    def _read_body(self, redirect: Redirect, delimiter: str, quoted: bool) -> None:
        indent = "\t" if redirect.operator == "<<-" else ""
        redirect.span = self.position, self._pass_delimiter(delimiter, indent, quoted)
        body = self.text[slice(*redirect.span)]
        if indent:
            body = "\n".join(line.lstrip(indent) for line in body.split("\n"))
        redirect.target = [TextPart(body, True)] if quoted else self._interpolate(body)
        self.heredocs.append(redirect)

    def _interpolate(self, body: str) -> Word:
        """A fault in the body fails that one command when it runs; the rest of the script still parses."""
        try:
            return self.expression(body)
        except BadSyntax:
            return [Substitution(Script([], body), "$", True)]

    def _pass_delimiter(self, delimiter: str, indent: str, quoted: bool) -> int:
        """Move past the closing line, and return where the body ends."""
        text, start, joined = self.text, self.position, ""
        line_start = start
        while start < len(text):
            end = text.find("\n", start)
            end = len(text) if end < 0 else end
            line = text[start:end].lstrip(indent)
            if not quoted and (len(line) - len(line.rstrip("\\"))) % 2:
                joined, start = (joined + line[:-1])[: len(delimiter) + 1], end + 1
                continue
            if joined + line == delimiter:
                self.position = min(end + 1, len(text))
                return line_start
            if self.enclosed and not joined and line.startswith(delimiter + ")"):
                self.position = end - len(line) + len(delimiter)
                return line_start
            joined, start, line_start = "", end + 1, end + 1
        self.position = len(text)
        return len(text)

    def keyword(self) -> str:
        """The unquoted word that stands here, if it is short enough to be reserved."""
        ahead = self.text[self.position : self.position + 10].replace("\\\n", " ")
        for offset, char in enumerate(ahead):
            if char in BREAKS:
                return ahead[:offset]
        return ahead

    def take_keyword(self, *keywords: str) -> str:
        self.skip_blanks()
        return self.take(found) if (found := self.keyword()) in keywords else ""

    def expect_keyword(self, keyword: str) -> None:
        if not self.take_keyword(keyword):
            raise BadSyntax
