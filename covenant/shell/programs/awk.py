"""`awk`: redirected output, commands that it runs, editing in place, and the fields that it prints."""

from covenant.shell.invocation import Invocation
from covenant.shell.programs.printers import format_once
from covenant.shell.programs.regexes import Regex
from covenant.shell.registry import program
from covenant.shell.streams import Stream
from covenant.shell.syntax.tokens import PATTERN, STRING, WORD, Token, expression_at, split_at, tokenize
from covenant.shell.values import UNKNOWN, integer, join_lines, known, split_lines

SPEC = "F|field-separator= v|assign= f|file= e|source= i|include= l|load= W="
_ENDS = (";", "\n")
_REDIRECTS = (">", ">>", "|")
_ORDERS = {"==": (0,), "!=": (-1, 1), "<": (-1,), "<=": (-1, 0), ">": (1,), ">=": (0, 1)}
_MAX_RECORDS = 2000


@program("awk gawk mawk nawk")
def awk(call: Invocation) -> None:
    options = call.options(SPEC, stop_at_operand=True)
    given = options.all("e") + [call.open(name).text() for name in options.all("f")]
    code, operands = "\n".join(given or options.operands[:1]), options.operands[not given :]
    settings = options.all("v") + [each for each in operands if each.partition("=")[0].isidentifier() and "=" in each]
    files = [each for each in operands if each not in settings]
    tokens = _with_inputs(call, tokenize(code, "#", '"'), operands)
    program = _Program(call, tokens, files, options.get("F"))
    program.variables |= {name: value for name, _, value in (each.partition("=") for each in settings)}
    program.run()
    if options.has("i", "o", "p", "d") or "@include" in code or "@load" in code:
        call.has_side_effects()
    if UNKNOWN in given or code == UNKNOWN or options.has("l"):
        call.unknown(operands)
    for name in files if "inplace" in options.all("i") else ():
        call.replace(name)
    call.print(program.output)


def _with_inputs(call: Invocation, tokens: list[Token], operands: list[str]) -> list[Token]:
    """With `ARGV[1]` and `ENVIRON["NAME"]` as the strings that they hold."""
    arguments, filled = {str(index + 1): each for index, each in enumerate(operands)}, []
    for token in tokens:
        filled.append(token)
        if token.is_one_of("]") and len(filled) > 3 and filled[-4].is_one_of("ARGV", "ENVIRON"):
            key = filled[-2].text
            value = arguments.get(key, UNKNOWN) if filled[-4].text == "ARGV" else call.variable(key, UNKNOWN)
            filled[-4:] = [Token(STRING, value)]
    return filled


def _only_pattern(tokens: list[Token]) -> list[Token]:
    start = next((index for index, token in enumerate(tokens) if token.is_one_of("{")), len(tokens))
    action = expression_at(tokens, start + 1, ())
    is_alone = start + len(action) + 2 >= len(tokens) and not any(token.is_one_of("getline") for token in action)
    return tokens[:start] if is_alone and start <= 4 else []


class _Program:
    """Every action is taken to run on every record, unless the program is one rule with a simple pattern."""

    def __init__(self, call: Invocation, tokens: list[Token], files: list[str], separator: str) -> None:
        self.call, self.tokens, self.separator = call, tokens, separator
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
        operator, target = statement[len(printed) : len(printed) + 1], statement[len(printed) + 1 :]
        printed = [Token(WORD, "sprintf"), *printed] if verb == "printf" else printed or [Token(WORD, "$0")]
        if not operator:
            self.prints.append(printed)
        elif operator[0].text != "|":
            for name in self._values(target):
                self.call.write(name, append=operator[0].text == ">>")
        else:
            for command in self._values(target):
                self.call.run(["sh", "-c", command], stdin=Stream(lambda: join_lines(self._values(printed))))

    def _execute(self, expression: list[Token]) -> None:
        for command in self._values(expression):
            self.call.run_script(command)

    def output(self) -> str:
        prints = self.prints or [[Token(WORD, "$0")]]
        return join_lines((text.rstrip("\n") for each in prints for text in self._values(each)), exact=False)

    def _values(self, expression: list[Token]) -> list[str]:
        if UNKNOWN not in (constant := self._value(expression, UNKNOWN, UNKNOWN)):
            return [constant]
        records = self._records()
        values = [self._value(expression, name, line) for name, line in records[:_MAX_RECORDS]]
        return list(dict.fromkeys(values + [constant] * (len(records) > _MAX_RECORDS)))

    def _records(self) -> list[tuple[str, str]]:
        texts = [(name, source.text()) for name, source in self.sources]
        records = [(name, line) for name, text in texts for line in split_lines(text)]
        pattern, counted = _only_pattern(self.tokens), all(known(text) for _, text in texts)
        if not pattern or len(records) > _MAX_RECORDS or len(self.separator) > 1 or "FS" in self.variables:
            return records
        numbers = [str(index + 1) if counted else UNKNOWN for index in range(len(records))]
        return [
            each for each, number in zip(records, numbers, strict=True) if self._may_match(pattern, number, each[1])
        ]

    def _may_match(self, pattern: list[Token], number: str, record: str) -> bool:
        """For `/RE/`, `!/RE/`, and a field or `NR` against a constant."""
        first, last = pattern[0], pattern[-1]
        bare = first is last or first.is_one_of("!")
        operator = "".join(token.text for token in pattern[not bare : -1])
        subject = record if bare else number if first.text == "NR" else self._operand(first, UNKNOWN, record, 0)
        if not known(subject) or not known(last.text):
            return True
        if last.kind == PATTERN and operator in ("", "~", "!", "!~"):
            return Regex(self.call, last.text, extended=True).test(subject) != operator.startswith("!")
        if last.kind == STRING and operator in ("==", "!="):
            return (subject == last.text) == (operator == "==")
        left, right = integer(subject), integer(last.text)
        if left is None or right is None or last.kind != WORD or operator not in _ORDERS:
            return True
        return (left > right) - (left < right) in _ORDERS[operator]

    def _value(self, expression: list[Token], file: str, record: str, depth: int = 0) -> str:
        self.call.overlay.budget.spend()
        bare = [token for token in expression if not token.is_one_of("(", ")")]
        formats = bool(bare) and bare[0].is_one_of("sprintf")
        groups = split_at(bare[formats:], ",")
        texts = ["".join(self._operand(token, file, record, depth) for token in group) for group in groups]
        if formats and texts:
            return format_once(texts[0], texts[:0:-1])
        return " ".join(texts)

    def _operand(self, token: Token, file: str, record: str, depth: int) -> str:
        if token.kind == STRING or token.text in ("FILENAME", "$0"):
            return token.text if token.kind == STRING else record if token.text == "$0" else file
        if token.text.startswith("$") and record != UNKNOWN:
            fields = record.split(self.separator or None) or [""]
            number = len(fields) if token.text == "$NF" else integer(token.text[1:])
            return "".join(fields[number - 1 : number]) if number else UNKNOWN
        value = self.variables.get(token.text, UNKNOWN)
        return (
            value if isinstance(value, str) else UNKNOWN if depth > 3 else self._value(value, file, record, depth + 1)
        )
