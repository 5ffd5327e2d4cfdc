"""Inline JavaScript, Perl, Ruby and PHP: the calls that write, with arguments made of strings and variables.

When the target of one cannot be worked out, or the code may do anything, its strings count as handed over.
"""

import re
from functools import cached_property
from itertools import chain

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
_IDENTIFIER = re.compile(r"\w+")
_NOTHING = Token(WORD, "")
_BUN_HARMLESS = "YAML TOML JSON5 JSONC Glob env argv version sleep stdin stdout stderr inspect deepEquals hash which"


class TokenScript:
    def __init__(self, call: Invocation, dialect: Dialect, code: str, args: list[str]) -> None:
        self.call = call
        self.dialect = dialect
        self.args = args
        self.tokens = tokenize(code, dialect.comment, quote_words=call.name == "perl")
        self.variables: dict[str, list[str]] = {}
        self.read: set[Token] = set()  # Those that only name a file to read, or are printed.
        self.bound: set[Token] = set()  # A variable where it is set, and the strings that it is set to.
        self.lost = "$^I" in code or any(token.text == UNKNOWN and token.kind != STRING for token in self.tokens)

    def _at(self, index: int) -> Token:
        if 0 <= index < len(self.tokens):
            return self.tokens[index]
        return _NOTHING

    def follow(self) -> None:
        for index, token in enumerate(self.tokens):
            if token.kind == WORD:
                self._word(index, token.text)
            elif token.quote == "`" and self.dialect.backticks_run:
                self._act("shell", [[Token(STRING, token.text, '"')]])
            elif self._hides_call(token):
                self.lost = True
        if self.lost:
            self.call.unknown(self._free_texts() + self.args, f"the code given to {self.call.name} cannot be followed")

    def _free_texts(self) -> list[str]:
        """Those that may reach any call: all but what is only read or printed, itself or through a variable."""
        free = [token for token in self.tokens if token not in self.read and token not in self.bound]
        texts = [token.text for token in free if token.kind == STRING]
        named = set(_IDENTIFIER.findall(" ".join(token.text for token in free)))  # Also in a template.
        for name, values in self.variables.items():
            if name.lstrip("$@") in named:
                texts += values
        return texts

    def _hides_call(self, token: Token) -> bool:
        """A call inside a template, or by a computed name."""
        if "${" not in token.text and not token.text.endswith("Sync"):
            return False
        return any(f"{name}Sync" in token.text for name in self.dialect.actions)

    def _word(self, index: int, word: str) -> None:
        if index % 20 == 0:
            self.call.shell.budget.spend()
        following = self._at(index + 1)
        action = self.dialect.actions.get(word.removesuffix("Sync"))
        if following.is_one_of("=", "of"):
            expression = expression_at(self.tokens, index + 2, (*_ENDS, ","))
            values = self._values(expression)
            is_declared = self._at(index - 1).is_one_of("const", "let") and not self._at(index - 2).is_one_of("export")
            if is_declared and all(map(known, values)):
                self.bound.update([self.tokens[index], *(each for each in expression if each.kind == STRING)])
            earlier = self.variables.get(word, [])  # Branches are not told apart.
            self.variables[word] = (values + earlier)[:_MAX_VALUES]
        elif word in ("forEach", "map", "each", "for", "foreach"):
            self._bind_loop(index)
        elif word in ("require", "import", "use", "from") or (word == "do" and following.kind == STRING):
            self._import(index)
        elif action and self._is_call(index):
            self._act(action, self._arguments(index))
        elif word == "Bun" and following.is_one_of("."):
            self._bun(index + 2)
        elif word == "console" and following.is_one_of("."):
            self._reads([each for each in self._arguments(index + 2) if len(each) == 1], content=False)
        elif word in _READERS:
            self._reads(self._arguments(index)[:1], content=word not in ("existsSync", "statSync"))
        elif word in self.dialect.opaque or (word == "fs" and following.is_one_of("[")):
            self.lost = True

    def _reads(self, arguments: list[list[Token]], content: bool = True) -> None:
        for argument in arguments:
            self.read.update(argument)
            if content:
                self.call.read(self._values(argument))

    def _bun(self, index: int) -> None:
        """A member of the global `Bun`, at this index."""
        member = self._at(index).text
        if member == "write":
            self._act("write", self._arguments(index))
        elif member == "file" and not self._changes_bun_files:
            self._reads(self._arguments(index)[:1])
        elif member not in _BUN_HARMLESS.split():
            self.lost = True

    @cached_property
    def _changes_bun_files(self) -> bool:
        """Whether something that `Bun.file` gave may be written or removed."""
        for index, token in enumerate(self.tokens):
            if not token.is_one_of("write", "writer", "delete", "unlink") or not self._at(index - 1).is_one_of("."):
                continue
            owner = self._at(index - 2)
            if owner.is_one_of("Bun"):
                target = self._arguments(index)[:1]
                if not all(known(name) for each in target for name in self._values(each)):
                    return True
            elif token.is_one_of("delete", "unlink") and self._arguments(index):
                continue  # That of a set or of `fs`, since a file's takes no argument.
            elif not owner.is_one_of(*_STREAMS):
                return True
        return False

    def _bind_loop(self, index: int) -> None:
        """`LIST.forEach(name => ...)`, and Perl's `for my $name (LIST)`."""
        ahead = [each for each in self.tokens[index + 1 : index + 4] if not each.is_one_of("my", "(", "{", "|")]
        if not ahead or ahead[0].kind != WORD or not index:
            return
        variable = ahead[0]
        if self._at(index - 1).is_one_of("."):
            listed = []
            if not self._at(index - 2).is_one_of(")"):
                listed = last_operand(self.tokens[max(0, index - 200) : index - 1])
        elif self.call.name == "perl":
            listed = expression_at(self.tokens, self.tokens.index(variable, index) + 2, ())
        else:
            return
        values = [text for group in split_at(listed, ",") for text in self._values(group)]
        self.variables[variable.text] = values or [UNKNOWN]

    def _is_call(self, index: int) -> bool:
        owner, following = self._at(index - 2), self._at(index + 1)
        is_method = self._at(index - 1).is_one_of(".")
        if self.call.name == "ruby" and is_method:
            return owner.is_one_of("File", "FileUtils", "Dir", "IO", "Kernel")
        if self.dialect.backticks_run:  # These languages need no parentheses.
            return True
        if owner.is_one_of(*_STREAMS):
            return False
        if self.tokens[index].text == "exec" and is_method:  # Most often that of a regular expression.
            return owner.is_one_of(")", "cp", "child_process", "childProcess")
        if following.is_one_of("("):
            return True
        # Passed as a value, as in `names.forEach(fs.unlinkSync)`, or renamed, it may get any path.
        if is_method or following.is_one_of(":", "as"):
            self.lost = True
        return False

    def _import(self, index: int) -> None:
        module = self._at(index + 1)
        if module.is_one_of("("):
            module = self._at(index + 2)
        if module.kind != STRING and not self.tokens[index].is_one_of("use", "require"):
            return
        name = module.text.removeprefix("node:")
        if name.endswith(".json"):
            self._reads([[module]])
        elif name and name not in self.dialect.modules:
            self.lost = True

    def _arguments(self, index: int) -> list[list[Token]]:
        if self._at(index + 1).is_one_of("("):
            tokens = expression_at(self.tokens, index + 2, ())
        else:
            tokens = expression_at(self.tokens, index + 1, _ENDS)
        return _split_arguments(tokens)

    def _act(self, action: str, arguments: list[list[Token]]) -> None:
        values = [self._values(group) for group in arguments] or [[UNKNOWN]]
        first, *others = values
        if action == "open":
            self._open(arguments, values)
        elif action == "enter":
            self.call.cwd = self.call.path(first[0])
        elif action == "program" and others:
            self._note(first)
            self.call.run(list(chain(*values)))
        elif action == "program":
            self._perform("shell", first, [])
        elif action == "change-all":  # The first argument is the mode or owner.
            self._perform("change", list(chain(*others)), [])
        elif action == "remove-all":
            self._perform("remove-tree", list(chain(*values)), [])
        elif action in ON_TWO:
            self._perform(action, first, next(iter(others), [UNKNOWN]))
        else:
            self._perform(action, first, [])

    def _open(self, arguments: list[list[Token]], values: list[list[str]]) -> None:
        if self.call.name == "perl":
            mode, names = _perl_opening(values[1:])
        else:
            names, modes, *_ = [*values, ["r"]]
            mode = modes[0]
        if mode == "|":
            self._perform("shell", [name.strip("|") for name in names], [])
        elif mode.strip("rbt"):
            self._perform("write", names, [])
        else:
            self._reads(arguments, content=False)
            self.call.read(names)

    def _note(self, values: list[str]) -> None:
        if not all(map(known, values)):
            self.lost = True

    def _perform(self, action: str, firsts: list[str], seconds: list[str]) -> None:
        self._note(firsts + seconds)
        perform(self.call, action, firsts, seconds)

    def _values(self, tokens: list[Token]) -> list[str]:
        """Every text that an expression may have; a list counts as each of its elements."""
        self.call.overlay.budget.spend(1 + len(tokens) // 10)
        if not tokens:
            return [UNKNOWN]
        if all(token.kind == STRING for token in tokens):
            return [text for token in tokens for text in self._string(token)]
        return _joined([self._term(term) for term in split_at(tokens, self.dialect.concatenation)], "")

    def _term(self, tokens: list[Token]) -> list[str]:
        if len(tokens) == 1:
            token = tokens[0]
            if token.text in ("@ARGV", "$ARGV", "ARGV"):
                return self.args or [UNKNOWN]
            if token.kind == STRING:
                return self._string(token)
            return self.variables.get(token.text, [UNKNOWN])
        brackets = last_operand(tokens)
        if len(brackets) < 2:
            return [UNKNOWN]
        callee = "".join(token.text for token in tokens[: -len(brackets)])
        if callee in ("process.cwd", "getcwd"):
            return [self.call.cwd]
        if callee in ("process.argv", "$ARGV", "ARGV", "$argv"):
            return self.args or [UNKNOWN]
        groups = [self._values(group) for group in _split_arguments(brackets[1:-1])]
        if not groups:
            return [UNKNOWN]
        if not callee:
            return list(chain(*groups))
        if callee.endswith(_JOINERS) and "]" not in callee and groups != [["/"]]:
            return _joined(groups, "/")
        if callee.endswith(("glob", "globSync", "Dir")):
            return [name for pattern in groups[0] for name in self.call.glob(pattern, hidden=False)] or [UNKNOWN]
        return [UNKNOWN]

    def _string(self, token: Token) -> list[str]:
        """With the variables filled in that the language interpolates."""
        opening = {"ruby": "#{", "perl": "$", "php": "$"}.get(self.call.name, "${")
        interpolating_quote = '"' if self.dialect.backticks_run else "`"
        if token.quote != interpolating_quote or opening not in token.text:
            return [token.text]
        first, *rest = token.text.split(opening)
        pieces = [[first]]
        for text in rest[:50]:
            if opening == "$":
                after = text.lstrip(NAME)
                name = "$" + text.removesuffix(after)
            else:
                name, _, after = text.partition("}")
            pieces += [self.variables.get(name, [UNKNOWN]), [after]]
        return _joined(pieces, "")


def _joined(groups: list[list[str]], separator: str) -> list[str]:
    """Every way to take one text from each group."""
    texts = groups[0]
    for group in groups[1:]:
        texts = [(text + separator + each)[:4096] for text in texts for each in group]
        if len(texts) > _MAX_VALUES:
            texts[_MAX_VALUES:] = [UNKNOWN]
    return texts


def _split_arguments(tokens: list[Token]) -> list[list[Token]]:
    return split_at([token for token in tokens if not token.is_one_of("\n")], ",")


def _perl_opening(values: list[list[str]]) -> tuple[str, list[str]]:
    """The mode, as `r`, `w` or `|`, and the files, from the arguments after the handle."""
    spelled = "".join(each[0] for each in values[:1]).strip()
    if len(values) > 1:
        mark, names = spelled, values[1]
    else:
        name = spelled.lstrip("+<>|")
        mark, names = spelled.removesuffix(name), [name.strip()]
    if "|" in spelled:
        return "|", names
    if mark.startswith((">", "+", UNKNOWN)):
        return "w", names
    return "r", names
