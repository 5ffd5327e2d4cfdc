"""Bash's grammar above the simple command: lists, pipelines and compound commands."""

import sys

from covenant.shell.syntax import nodes
from covenant.shell.syntax.cursor import NAME
from covenant.shell.syntax.nodes import Script, ShellNode, TextPart, Word
from covenant.shell.syntax.simple import CommandReader
from covenant.shell.syntax.words import MAX_DEPTH, BadSyntax

_CLOSERS = frozenset(("then", "elif", "else", "fi", "do", "done", "esac", "}"))
_FRAMES_PER_LEVEL = 40


def parse(text: str, zsh: bool = False) -> Script:
    """As much as parses, which bash would run before it met the fault. The remainder is in `rest`."""
    return Parser(text, zsh=zsh).script()


class Parser(CommandReader):
    def script(self) -> Script:
        sys.setrecursionlimit(max(sys.getrecursionlimit(), MAX_DEPTH * _FRAMES_PER_LEVEL))
        commands: list[ShellNode] = []
        start = 0
        try:
            self.skip_lines()
            while self.peek():
                start = self.position
                commands.append(self._statement())
        except BadSyntax:
            return Script(commands, self.text[start:])
        return Script(commands)

    def enclosed_script(self) -> Script:
        outer_awaited, outer_enclosed = self.awaited, self.enclosed
        self.awaited = []
        self.enclosed = True
        body = self._block(may_be_empty=True)
        self.expect(")")
        self.awaited = outer_awaited + self.awaited
        self.enclosed = outer_enclosed
        return body

    def _block(self, may_be_empty: bool = False) -> Script:
        self.descend()
        commands = []
        self.skip_lines()
        while not self._at_block_end():
            commands.append(self._statement())
        if not commands and not may_be_empty:
            raise BadSyntax
        self.depth -= 1
        return Script(commands)

    def _block_until(self, keyword: str) -> Script:
        body = self._block()
        self.expect_keyword(keyword)
        return body

    def _at_block_end(self) -> bool:
        return not self.peek() or self.at((")", ";;", ";&")) or self.keyword() in _CLOSERS

    def _statement(self) -> ShellNode:
        command = self._chain()
        if self.take("&"):
            command = nodes.Subshell(command, background=True)
        elif not (self._at_block_end() or self.take(";") or self.at("\n")):
            raise BadSyntax
        self.skip_lines()
        return command

    def _chain(self) -> ShellNode:
        first = self._pipeline()
        links = []
        while operator := self.take("&&", "||"):
            self.skip_lines()
            links.append((operator, self._pipeline()))
        if links:
            return nodes.Chain(first, links)
        return first

    def _pipeline(self) -> ShellNode:
        negated = False
        while keyword := self.take_keyword("!", "time"):
            if keyword == "!":
                negated = not negated
            self.take_keyword("-p")
        commands = [self._command()]
        while not self.at("||") and self.take("|&", "|"):
            self.skip_lines()
            commands.append(self._command())
        if negated or len(commands) > 1:
            return nodes.Pipeline(commands, negated)
        return commands[0]

    def _command(self) -> ShellNode:
        if self.keyword() in _CLOSERS:
            raise BadSyntax
        compound = self._compound()
        if compound is None:
            return self._simple_or_function()
        redirects = []
        self.skip_blanks()
        while redirect := self.redirect():
            redirects.append(redirect)
            self.skip_blanks()
        return nodes.Redirected(compound, redirects) if redirects else compound

    def _compound(self) -> ShellNode | None:
        expression = self.arithmetic()
        if expression is not None:
            return nodes.Calculation(self.expression(expression))
        if self.take("("):
            body = self._block()
            self.expect(")")
            return nodes.Subshell(body)
        if keyword := self.take_keyword(*_COMPOUNDS):
            return _COMPOUNDS[keyword](self)
        return None

    def _simple_or_function(self) -> ShellNode:
        command = self.simple()
        if len(command.words) == 1 and not command.assignments and self.at("("):
            return self._function_body(command.words[0])
        return command

    def _function(self) -> ShellNode:
        return self._function_body(self.required_word())

    def _function_body(self, name: Word) -> ShellNode:
        self.skip_blanks()
        start = self.position
        if self.take_run("( \t").strip() != "(" or not self.take(")"):
            self.position = start
        self.skip_lines()
        if not self._at_compound():
            raise BadSyntax
        return nodes.Function(nodes.plain(name) or "", self._nested_command())

    def _at_compound(self) -> bool:
        return self.at("(") or self.keyword() in _COMPOUNDS

    def _nested_command(self) -> ShellNode:
        self.descend()
        command = self._command()
        self.depth -= 1
        return command

    def _coprocess(self) -> ShellNode:
        self.skip_blanks()
        start = self.position
        self.take_run(NAME)
        self.skip_blanks()
        if not self._at_compound():
            self.position = start
        return nodes.Subshell(self._nested_command(), background=True)

    def _group(self) -> ShellNode:
        return self._block_until("}")

    def _if(self) -> ShellNode:
        branches: list[tuple[ShellNode, ShellNode]] = [(self._block_until("then"), self._block())]
        while self.take_keyword("elif"):
            branches.append((self._block_until("then"), self._block()))
        otherwise = self._block() if self.take_keyword("else") else Script([])
        self.expect_keyword("fi")
        return nodes.If(branches, otherwise)

    def _while(self) -> ShellNode:
        return nodes.Loop(self._block(), self._loop_body())

    def _until(self) -> ShellNode:
        return nodes.Loop(nodes.Pipeline([self._block()], negated=True), self._loop_body())

    def _loop_body(self) -> ShellNode:
        self.skip_blanks()
        self.take(";")
        self.skip_lines()
        if self.take_keyword("{"):
            return self._group()
        if self.zsh and self.keyword() != "do":  # A short loop, whose body is one chain.
            self.descend()
            body = self._chain()
            self.depth -= 1
            return body
        self.expect_keyword("do")
        return self._block_until("done")

    def _for(self) -> ShellNode:
        self.skip_blanks()
        header = self.arithmetic()
        if header is not None:
            return self._counting_for(header.split(";"))
        name = nodes.plain(self.required_word()) or ""
        self.skip_lines()
        words: list[Word] = [[nodes.Parameter("@", True)]]
        if self.take_keyword("in"):
            words = self._words()
        elif self.zsh and self.take("("):
            words = self._words()
            self.expect(")")
        return nodes.For(name, words, self._loop_body())

    def _counting_for(self, header: list[str]) -> ShellNode:
        if len(header) != 3:
            raise BadSyntax
        start, condition, step = (nodes.Calculation(self.expression(part.strip() or "1")) for part in header)
        return Script([start, nodes.Loop(condition, self._loop_body(), step)])

    def _words(self) -> list[Word]:
        words = []
        self.skip_blanks()
        while word := self.word():
            words.append(word)
            self.skip_blanks()
        return words

    def _case(self) -> ShellNode:
        subject, arms = self.required_word(), []
        self.skip_lines()
        self.expect_keyword("in")
        self.skip_lines()
        while not self.take_keyword("esac"):
            arms.append(self._arm())
            self.skip_lines()
        return nodes.CaseCommand(subject, arms)

    def _arm(self) -> tuple[list[Word], ShellNode, str]:
        self.take("(")
        patterns = self._words()
        while self.take("|"):
            patterns += self._words()
        self.expect(")")
        return patterns, self._block(may_be_empty=True), self.take(";;&", ";;", ";&") or ";;"

    def _conditional(self) -> ShellNode:
        words: list[Word] = []
        self.skip_lines()
        while not self.take_keyword("]]"):
            if words and nodes.plain(words[-1]) == "=~":
                words.append(self._regular_expression())
            elif self.at(("&&", "||", "(", ")", "<", ">", "!(")) and not self.at(("<(", ">(")):
                words.append([TextPart(self.take("&&", "||") or self.take_character(), False)])
            else:
                words.append(self.required_word())
            self.skip_lines()
        return nodes.Conditional(words)

    def _regular_expression(self) -> Word:
        parts = self.word(" \t\n;&()")
        while self.at("("):
            parts += self.bracketed("(", ")") + self.word(" \t\n;&()")
        return parts


_COMPOUNDS = {
    "{": Parser._group,
    "[[": Parser._conditional,
    "case": Parser._case,
    "coproc": Parser._coprocess,
    "for": Parser._for,
    "function": Parser._function,
    "if": Parser._if,
    "select": Parser._for,
    "until": Parser._until,
    "while": Parser._while,
}
