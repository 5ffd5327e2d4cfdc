"""Line filters. Their output matters when a list of paths passes through them."""

import re
from collections.abc import Callable

from covenant.shell.invocation import Invocation
from covenant.shell.registry import program
from covenant.shell.streams import Stream
from covenant.shell.syntax.escapes import unescape
from covenant.shell.values import UNKNOWN, integer, join_lines, known, line_end, split_lines


def filter_lines(
    call: Invocation,
    source: Stream,
    change: Callable[[list[str]], list[str]],
    exact: bool = True,
    separator: str = "\n",
) -> None:
    def output() -> str:
        text = source.text()
        call.overlay.budget.spend(len(text) // 256)
        return join_lines(change(split_lines(text, separator)), separator, exact and known(text))

    call.print(output)


def scrambled(lines: list[str]) -> list[str]:
    """What a filter that is not understood may print: any line or word of its input, or something else."""
    return [*dict.fromkeys([*lines, *(word for line in lines for word in line.split())]), UNKNOWN]


@program("head tail")
def ends(call: Invocation) -> None:
    call.args = [re.sub(r"\A-(?=\d+\Z)", "-n", arg) for arg in call.args]  # `-5` is short for `-n5`.
    options = call.options("n|lines= c|bytes= s|sleep-interval= pid=")
    source = call.input(options.operands)
    spelled = options.get("n", "10")
    count = integer(spelled)

    def first_bytes() -> str:
        if not known(source.text()):
            return UNKNOWN
        return source.text()[: integer(options.get("c"))]

    def cut_off(lines: list[str]) -> list[str]:
        if count is None or not options.only("n q") or len(options.operands) > 1 or not known(source.text()):
            return lines
        if call.name == "head":
            return lines[:count]
        if spelled.startswith("+"):
            return lines[max(count - 1, 0) :]
        return lines[max(len(lines) - abs(count), 0) :]

    if options.has("c") and call.name == "head":
        call.print(first_bytes)
    else:
        filter_lines(call, source, cut_off, exact=options.only("n q"))


@program("sort")
def sort(call: Invocation) -> None:
    options = call.options(
        "o|output> k|key= t|field-separator= S|buffer-size= T|temporary-directory= r|reverse u|unique "
        "z|zero-terminated compress-program="
    )
    if options.has("compress-program"):
        call.unknown()
    source = call.input(options.operands)

    def ordered(lines: list[str]) -> list[str]:
        return sorted(set(lines) if options.has("u") else lines, reverse=options.has("r"))

    filter_lines(call, source, ordered, options.only("r u z"), line_end(nul=options.has("z")))


@program("uniq")
def uniq(call: Invocation) -> None:
    options = call.options("f|skip-fields= s|skip-chars= w|check-chars=")
    filter_lines(call, call.input(options.operands[:1]), lambda lines: list(dict.fromkeys(lines)), not options.given)
    for name in options.operands[1:2]:
        call.write_output(name)


@program("tac")
def reverse(call: Invocation) -> None:
    filter_lines(call, call.input(call.options("s|separator=").operands), lambda lines: lines[::-1])


@program("rev")
def mirror(call: Invocation) -> None:
    filter_lines(call, call.input(call.options().operands), lambda lines: [line[::-1] for line in lines])


@program("paste join nl column fold fmt")
def rearrange(call: Invocation) -> None:
    """Programs that number, join or wrap lines."""
    filter_lines(call, call.input(call.options("d|delimiters= w|width=").operands), scrambled, exact=False)


@program("comm")
def comm(call: Invocation) -> None:
    options = call.options()
    first, second = call.open(options.operand(0)), call.open(options.operand(1))

    def output() -> str:
        left, right = set(split_lines(first.text())), set(split_lines(second.text()))
        # A line is ruled out of a column only by a side that is known for sure.
        columns = {"1": left, "2": right, "3": left | right}
        if known(second.text()):
            columns["1"] = left - right
        if known(first.text()):
            columns["2"] = right - left
        if UNKNOWN not in left | right:
            columns["3"] = left & right
        shown = {line for name, lines in columns.items() if not options.has(name) for line in lines}
        return join_lines(sorted(shown), exact=known(first.text()) and known(second.text()))

    call.print(output)


@program("cut")
def cut(call: Invocation) -> None:
    options = call.options("d|delimiter= f|fields= c|b|characters|bytes= output-delimiter=")
    source = call.input(options.operands)
    spans = [_span(item) for item in (options.get("f") or options.get("c")).split(",")]
    delimiter = options.get("d") or "\t"

    def pick(line: str) -> str:
        if options.has("c") and not known(line):
            return UNKNOWN
        if options.has("c"):
            return "".join(line[span] for span in spans)
        if delimiter not in line:
            return line
        fields = line.split(delimiter)
        return delimiter.join(field for span in spans for field in fields[span])

    if options.only("d f c") and len(spans) < 20:
        filter_lines(call, source, lambda lines: [pick(line) for line in lines])
    else:
        filter_lines(call, source, scrambled)


def _span(item: str) -> slice:
    first, dash, last = item.partition("-")
    return slice((integer(first) or 1) - 1, integer(last if dash else first))


@program("tr")
def translate(call: Invocation) -> None:
    options = call.options("d|delete s|squeeze-repeats")
    source = call.stdin
    sets = [_characters(operand) for operand in options.operands]
    expected = 1 if options.has("d") else 2
    if not options.only("d s") or not all(sets) or len(sets) != expected or "[:" in "".join(sets):
        filter_lines(call, source, scrambled, exact=False)
        return
    if options.has("d"):
        table = str.maketrans("", "", sets[0])
    else:
        old, new = sets
        table = str.maketrans(old, new.ljust(len(old), new[-1])[: len(old)], "")
    call.print(lambda: source.text().translate(table))


def _characters(spelling: str) -> str:
    letters = "abcdefghijklmnopqrstuvwxyz"
    text = unescape(spelling).replace("[:lower:]", "a-z").replace("[:upper:]", "A-Z").replace("[:space:]", " \t\n\r")
    return text.replace("a-z", letters).replace("A-Z", letters.upper()).replace("0-9", "0123456789")
