"""Inline JavaScript, Perl, Ruby and PHP: the calls that write, with arguments made of strings and variables.

When the target of one cannot be worked out, or the code may do anything, its strings count as handed over.
"""

from covenant.shell.inline.actions import ON_TWO, perform
from covenant.shell.inline.dialects import Dialect
from covenant.shell.invocation import Invocation
from covenant.shell.syntax.cursor import NAME
from covenant.shell.syntax.tokens import STRING, WORD, Token, expression_at, last_operand, split_at, tokenize
from covenant.shell.values import UNKNOWN, known

_ENDS = (";", "\n", "or", "||", "and", "&&", "if", "unless", "for", "foreach")
_READERS = ("readFile", "readFileSync", "existsSync", "statSync", "read", "load_file", "file_get_contents", "require")
_JOINERS = ("join", "resolve", "catfile")
_STREAMS = ("stdout", "$stdout", "STDOUT", "stderr", "$stderr", "STDERR")
_MAX_VALUES = 200


class TokenScript:
    def __init__(self, call: Invocation, dialect: Dialect, code: str, args: list[str]) -> None:
        self.call, self.dialect, self.args = call, dialect, args
        self.tokens = tokenize(code, dialect.comment, quote_words=call.name == "perl")
        self.variables: dict[str, list[str]] = {}
        self.read: set[int] = set()  # The tokens that only name a file to read.
        self.lost = "$^I" in code or any(token.text == UNKNOWN and token.kind != STRING for token in self.tokens)

    def follow(self) -> None:
        for index, token in enumerate(self.tokens):
            if token.kind == WORD:
                self._word(index, token.text)
            elif token.quote == "`" and self.dialect.backticks_run:
                self._act("shell", [[Token(STRING, token.text, '"')]])
            elif self._hides_call(token):
                self.lost = True
        if self.lost:
            strings = [each.text for each in self.tokens if each.kind == STRING and id(each) not in self.read]
            built = [value for values in self.variables.values() for value in values]
            self.call.unknown(strings + built + self.args, f"the code given to {self.call.name} cannot be followed")

    def _hides_call(self, token: Token) -> bool:
        """A call inside a template, or by a computed name."""
        if "${" not in token.text and not token.text.endswith("Sync"):
            return False
        return any(f"{name}Sync" in token.text for name in self.dialect.actions)

    def _word(self, index: int, word: str) -> None:
        self.call.shell.budget.spend(index % 20 == 0)
        following = self.tokens[index + 1 : index + 2]
        action = self.dialect.actions.get(word.removesuffix("Sync"))
        if following and following[0].is_one_of("=", "of"):
            values = self._values(expression_at(self.tokens, index + 2, (*_ENDS, ",")))
            values = values + self.variables.get(word, [])  # Branches are not told apart.
            self.variables[word] = values[:_MAX_VALUES]
        elif word in ("forEach", "map", "each", "for", "foreach"):
            self._bind_loop(index)
        elif word in ("require", "import", "use", "from") or (
            word == "do" and following and following[0].kind == STRING
        ):
            self._import(index)
        elif action and self._is_call(index):
            self._act(action, self._arguments(index))
        elif word in _READERS:
            self.read.update(id(token) for group in self._arguments(index)[:1] for token in group)
        elif word in self.dialect.opaque or (word == "fs" and following and following[0].is_one_of("[")):
            self.lost = True

    def _bind_loop(self, index: int) -> None:
        """`LIST.forEach(name => ...)`, and Perl's `for my $name (LIST)`."""
        ahead = [each for each in self.tokens[index + 1 : index + 4] if not each.is_one_of("my", "(", "{", "|")]
        if not ahead or ahead[0].kind != WORD or not index:
            return
        if self.tokens[index - 1].is_one_of("."):
            before = self.tokens[max(0, index - 200) : index - 1]
            listed = last_operand(before) if before and not before[-1].is_one_of(")") else []
        else:
            listed = expression_at(self.tokens, self.tokens.index(ahead[0], index) + 2, ())
        if self.call.name == "perl" or self.tokens[index - 1].is_one_of("."):
            self.variables[ahead[0].text] = [
                text for group in split_at(listed, ",") for text in self._values(group)
            ] or [UNKNOWN]

    def _is_call(self, index: int) -> bool:
        owner, dot = ([Token(WORD, "")] * 2 + self.tokens[max(0, index - 2) : index])[-2:]
        following = self.tokens[index + 1 : index + 2]
        if self.call.name == "ruby" and dot.is_one_of("."):
            return owner.is_one_of("File", "FileUtils", "Dir", "IO", "Kernel")
        if self.dialect.backticks_run or owner.is_one_of(*_STREAMS):
            return self.dialect.backticks_run
        if self.tokens[index].text == "exec" and dot.is_one_of("."):  # Most often that of a regular expression.
            return owner.is_one_of(")", "cp", "child_process", "childProcess")
        # Passed as a value, as in `names.forEach(fs.unlinkSync)`, it may get any path.
        if dot.is_one_of(".") and not (following and following[0].is_one_of("(")):
            self.lost = True
        if bool(following) and following[0].is_one_of(":", "as"):
            self.lost = True
        return bool(following) and following[0].is_one_of("(")

    def _import(self, index: int) -> None:
        following = [token for token in self.tokens[index + 1 : index + 3] if not token.is_one_of("(")][:1]
        named = following and (following[0].kind == STRING or self.tokens[index].text in ("use", "require"))
        name = following[0].text.removeprefix("node:") if named else ""
        if name.endswith(".json"):
            self.read.add(id(following[0]))
        elif name and name not in self.dialect.modules:
            self.lost = True

    def _arguments(self, index: int) -> list[list[Token]]:
        enclosed = any(token.is_one_of("(") for token in self.tokens[index + 1 : index + 2])
        tokens = expression_at(self.tokens, index + 1 + enclosed, () if enclosed else _ENDS)
        return split_at([token for token in tokens if not token.is_one_of("\n")], ",")

    def _act(self, action: str, arguments: list[list[Token]]) -> None:
        values = [self._values(group) for group in arguments] or [[UNKNOWN]]
        if action == "open":
            self._open(arguments, values)
        elif action == "enter":
            self.call.cwd = self.call.path(values[0][0])
        elif action == "program" and len(values) > 1:
            self._note(values[0])
            self.call.run([text for each in values for text in each])
        elif action.endswith("-all"):
            paths = [text for each in values[action == "change-all" :] for text in each]
            self._perform("change" if action == "change-all" else "remove-tree", paths, [])
        else:
            seconds = (values[1:] or [[UNKNOWN]])[0] if action in ON_TWO else []
            self._perform("shell" if action == "program" else action, values[0], seconds)

    def _open(self, arguments: list[list[Token]], values: list[list[str]]) -> None:
        if self.call.name != "perl":
            mode, names = (values[1:] or [["r"]])[0][0], values[0]
        else:
            spelled = "".join(each[0] for each in values[1:2]).strip()
            mode = spelled if len(values) > 2 else spelled[: len(spelled) - len(spelled.lstrip("+<>|"))]
            names = values[2] if len(values) > 2 else [spelled.removeprefix(mode).strip()]
            mode = "|" if "|" in spelled else "w" if mode.startswith((">", "+", UNKNOWN)) else "r"
        if mode == "|":
            self._perform("shell", [name.strip("|") for name in names], [])
        elif mode.strip("rbt"):
            self._perform("write", names, [])
        else:
            self.read.update(id(token) for group in arguments for token in group)

    def _note(self, values: list[str]) -> None:
        if not all(map(known, values)):
            self.lost = True

    def _perform(self, action: str, firsts: list[str], seconds: list[str]) -> None:
        self._note(firsts + seconds)
        perform(self.call, action, firsts, seconds)

    def _values(self, tokens: list[Token]) -> list[str]:
        """Every text that an expression may have; a list counts as each of its elements."""
        self.call.overlay.budget.spend(1 + len(tokens) // 10)
        terms = split_at(tokens, self.dialect.concatenation)
        if tokens and all(token.kind == STRING for token in tokens):
            return [text for token in tokens for text in self._string(token)]
        return _joined([self._term(term) for term in terms], "") if terms else [UNKNOWN]

    def _term(self, tokens: list[Token]) -> list[str]:
        if len(tokens) == 1:
            token = tokens[0]
            if token.text in ("@ARGV", "$ARGV", "ARGV"):
                return self.args or [UNKNOWN]
            return self._string(token) if token.kind == STRING else self.variables.get(token.text, [UNKNOWN])
        group = last_operand(tokens)
        if len(group) < 2:
            return [UNKNOWN]
        callee, inner = "".join(token.text for token in tokens[: -len(group)]), group[1:-1]
        if callee in ("process.cwd", "getcwd"):
            return [self.call.cwd]
        if callee in ("process.argv", "$ARGV", "ARGV", "$argv"):
            return self.args or [UNKNOWN]
        groups = [self._values(group) for group in split_at([each for each in inner if not each.is_one_of("\n")], ",")]
        if callee.endswith(_JOINERS) and groups and "]" not in callee and groups != [["/"]]:
            return _joined(groups, "/")
        return self._listed(callee, groups) if callee else [text for group in groups for text in group] or [UNKNOWN]

    def _listed(self, callee: str, groups: list[list[str]]) -> list[str]:
        if groups and callee.endswith(("glob", "globSync", "Dir")):
            return [name for each in groups[0] for name in self.call.glob(each, False)] or [UNKNOWN]
        return [UNKNOWN]

    def _string(self, token: Token) -> list[str]:
        """With the variables filled in that the language interpolates."""
        opening = {"ruby": "#{", "perl": "$", "php": "$"}.get(self.call.name, "${")
        if token.quote != ('"' if self.dialect.backticks_run else "`") or opening not in token.text:
            return [token.text]
        first, *rest = token.text.split(opening)
        pieces = [[first]]
        for text in rest[:50]:
            after = text.lstrip(NAME) if opening == "$" else text.partition("}")[2]
            name = text[: len(text) - len(after)].rstrip("}")
            pieces += [self.variables.get(opening + name if opening == "$" else name, [UNKNOWN]), [after]]
        return _joined(pieces, "")


def _joined(groups: list[list[str]], separator: str) -> list[str]:
    texts = groups[0]
    for group in groups[1:]:
        texts = [(text + separator + each)[:4096] for text in texts for each in group]
        texts = texts if len(texts) <= _MAX_VALUES else [*texts[:_MAX_VALUES], UNKNOWN]
    return texts
