"""`awk`: redirected output, commands that it runs, editing in place, and the fields that it prints."""

import re

from covenant.shell.invocation import Invocation
from covenant.shell.programs.printers import format_once
from covenant.shell.programs.regexes import Regex
from covenant.shell.programs.sed import script_and_operands
from covenant.shell.registry import program
from covenant.shell.streams import Stream
from covenant.shell.syntax.tokens import PATTERN, STRING, WORD, Token, expression_at, split_at, tokenize
from covenant.shell.values import UNKNOWN, integer, join_lines, known, numbered, split_lines

SPEC = "F|field-separator= v|assign= f|file= e|source= i|include= l|load= W="
_ENDS = (";", "\n")
_REDIRECTS = (">", ">>", "|")
_MAX_RECORDS = 2000
_SETTING = re.compile(r"[^\W\d]\w*=")
_COMPARISONS = {
    "==": int.__eq__,
    "!=": int.__ne__,
    "<": int.__lt__,
    "<=": int.__le__,
    ">": int.__gt__,
    ">=": int.__ge__,
}


@program("awk gawk mawk nawk")
def awk(call: Invocation) -> None:
    options = call.options(SPEC, stop_at_operand=True)
    code, operands = script_and_operands(call, options)
    settings = options.all("v") + [each for each in operands if _SETTING.match(each)]
    files = [each for each in operands if each not in settings]
    tokens = _with_inputs(call, tokenize(code, "#", '"'), operands)
    rules = _Rules(call, tokens, files, options.get("F"))
    for setting in settings:
        name, _, value = setting.partition("=")
        rules.variables[name] = value
    rules.run()

    if options.has("i", "o", "p", "d") or "@include" in code or "@load" in code:
        call.has_side_effects()
    if UNKNOWN in code.split("\n") or options.has("l"):
        call.unknown(operands)
    if "inplace" in options.all("i"):
        for name in files:
            call.replace(name)
    call.print(rules.output)


def _with_inputs(call: Invocation, tokens: list[Token], operands: list[str]) -> list[Token]:
    """With `ARGV[1]` and `ENVIRON["NAME"]` as the strings that they hold."""
    arguments = numbered(operands, start=1)
    filled = []
    for token in tokens:
        filled.append(token)
        if len(filled) < 4 or not token.is_one_of("]"):
            continue
        array, _, key, _ = filled[-4:]
        if array.is_one_of("ARGV"):
            filled[-4:] = [Token(STRING, arguments.get(key.text, UNKNOWN))]
        elif array.is_one_of("ENVIRON"):
            filled[-4:] = [Token(STRING, call.variable(key.text, UNKNOWN))]
    return filled


def _only_pattern(tokens: list[Token]) -> list[Token]:
    """The pattern of a program that is one rule with a short pattern."""
    start = next((index for index, token in enumerate(tokens) if token.is_one_of("{")), len(tokens))
    action = expression_at(tokens, start + 1, ())
    is_alone = start + len(action) + 2 >= len(tokens)
    if not is_alone or start > 4 or any(token.is_one_of("getline") for token in action):
        return []
    return tokens[:start]


class _Rules:
    """Every action is taken to run on every record, unless the program is one rule with a simple pattern."""

    def __init__(self, call: Invocation, tokens: list[Token], files: list[str], separator: str) -> None:
        self.call = call
        self.tokens = tokens
        self.separator = separator
        self.sources = [(name, call.open(name)) for name in files or ["-"]]
        self.variables: dict[str, list[Token] | str] = {}
        self.prints: list[list[Token]] = []

    def run(self) -> None:
        tokens = self.tokens
        for index, token in enumerate(tokens[:-1]):
            following = tokens[index + 1]
            if token.kind == WORD and following.is_one_of("="):
                self.variables[token.text] = expression_at(tokens, index + 2, _ENDS)
            elif token.is_one_of("print", "printf"):
                self._print(token.text, expression_at(tokens, index + 1, _ENDS))
            elif token.is_one_of("system"):
                self._execute(expression_at(tokens, index + 2, ()))
            elif token.is_one_of("|") and following.is_one_of("getline"):
                before = expression_at(tokens[max(0, index - 40) : index][::-1], 0, (*_ENDS, "(", "{"))
                self._execute(before[::-1])

    def _print(self, verb: str, statement: list[Token]) -> None:
        printed = expression_at(statement, 0, _REDIRECTS)
        redirect = statement[len(printed) :]
        if verb == "printf":
            printed = [Token(WORD, "sprintf"), *printed]
        printed = printed or [Token(WORD, "$0")]
        if not redirect:
            self.prints.append(printed)
            return
        operator, *target = redirect
        for value in self._values(target):
            if operator.text == "|":
                self.call.run(["sh", "-c", value], stdin=Stream(lambda: join_lines(self._values(printed))))
            else:
                self.call.write(value, append=operator.text == ">>")

    def _execute(self, expression: list[Token]) -> None:
        for command in self._values(expression):
            self.call.run_script(command)

    def output(self) -> str:
        prints = self.prints or [[Token(WORD, "$0")]]
        return join_lines((text.rstrip("\n") for each in prints for text in self._values(each)), exact=False)

    def _values(self, expression: list[Token]) -> list[str]:
        """What an expression gives for each record."""
        constant = self._value(expression, UNKNOWN, UNKNOWN)
        if UNKNOWN not in constant:
            return [constant]
        records = self._records()
        values = [self._value(expression, name, line) for name, line in records[:_MAX_RECORDS]]
        if len(records) > _MAX_RECORDS:
            values.append(constant)
        return list(dict.fromkeys(values))

    def _records(self) -> list[tuple[str, str]]:
        """Each line that an action may see, after the name of its file."""
        texts = [(name, source.text()) for name, source in self.sources]
        records = [(name, line) for name, text in texts for line in split_lines(text)]
        pattern = _only_pattern(self.tokens)
        if not pattern or len(records) > _MAX_RECORDS or len(self.separator) > 1 or "FS" in self.variables:
            return records
        countable = all(known(text) for _, text in texts)
        kept = []
        for number, (name, line) in enumerate(records, 1):
            if self._may_match(pattern, str(number) if countable else UNKNOWN, line):
                kept.append((name, line))
        return kept

    def _may_match(self, pattern: list[Token], number: str, record: str) -> bool:
        """For `/RE/`, `!/RE/`, and a field or `NR` against a constant."""
        first, last = pattern[0], pattern[-1]
        if first is last or first.is_one_of("!"):
            subject, between = record, pattern[:-1]
        elif first.text == "NR":
            subject, between = number, pattern[1:-1]
        else:
            subject, between = self._operand(first, UNKNOWN, record, 0), pattern[1:-1]
        if not known(subject) or not known(last.text):
            return True

        operator = "".join(token.text for token in between)
        if last.kind == PATTERN and operator in ("", "~", "!", "!~"):
            return Regex(self.call, last.text, extended=True).test(subject) != operator.startswith("!")
        if last.kind == STRING and operator in ("==", "!="):
            return (subject == last.text) == (operator == "==")
        left, right = integer(subject), integer(last.text)
        if left is None or right is None or last.kind != WORD or operator not in _COMPARISONS:
            return True
        return _COMPARISONS[operator](left, right)

    def _value(self, expression: list[Token], file: str, record: str, depth: int = 0) -> str:
        self.call.overlay.budget.spend()
        tokens = [token for token in expression if not token.is_one_of("(", ")")]
        formats = bool(tokens) and tokens[0].is_one_of("sprintf")
        if formats:
            del tokens[0]
        texts = []
        for group in split_at(tokens, ","):
            texts.append("".join(self._operand(token, file, record, depth) for token in group))
        if formats and texts:
            template, *values = texts
            return format_once(template, values[::-1])
        return " ".join(texts)

    def _operand(self, token: Token, file: str, record: str, depth: int) -> str:
        if token.kind == STRING:
            return token.text
        if token.text == "$0":
            return record
        if token.text == "FILENAME":
            return file
        if token.text.startswith("$") and record != UNKNOWN:
            return self._field(token.text, record)
        value = self.variables.get(token.text, UNKNOWN)
        if isinstance(value, str):
            return value
        if depth > 3:
            return UNKNOWN
        return self._value(value, file, record, depth + 1)

    def _field(self, name: str, record: str) -> str:
        fields = record.split(self.separator or None) or [""]
        if name == "$NF":
            return fields[-1]
        if number := integer(name[1:]):
            return "".join(fields[number - 1 : number])
        return UNKNOWN
