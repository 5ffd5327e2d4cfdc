"""Line filters. Their output matters when a list of paths passes through them."""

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
    call.args = [f"-n{arg[1:]}" if arg.startswith("-") and arg[1:].isdigit() else arg for arg in call.args]
    options = call.options("n|lines= c|bytes= s|sleep-interval= pid=")
    source, spelled = call.input(options.operands), options.get("n", "10")
    count = integer(spelled)
    if options.has("c") and call.name == "head":
        size = integer(options.get("c"))
        call.print(lambda: text[:size] if known(text := source.text()) else UNKNOWN)
        return

    def cut_off(lines: list[str]) -> list[str]:
        if count is None or not options.only("n q") or len(options.operands) > 1 or not known(source.text()):
            return lines
        if call.name == "head":
            return lines[:count]
        return lines[max(count - 1, 0) :] if spelled.startswith("+") else lines[max(0, len(lines) - abs(count)) :]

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
    sources = [call.open(name) for name in [*options.operands, "", ""][:2]]

    def output() -> str:
        texts = [source.text() for source in sources]
        left, right = (set(split_lines(text)) for text in texts)
        only_left, only_right = left - right if known(texts[1]) else left, right - left if known(texts[0]) else right
        columns = {"1": only_left, "2": only_right, "3": left & right if UNKNOWN not in left | right else left | right}
        shown = {line for name, lines in columns.items() if not options.has(name) for line in lines}
        return join_lines(sorted(shown), exact=all(map(known, texts)))

    call.print(output)


@program("cut")
def cut(call: Invocation) -> None:
    options = call.options("d|delimiter= f|fields= c|b|characters|bytes= output-delimiter=")
    spans = [_span(item) for item in (options.get("f") or options.get("c")).split(",")]
    delimiter = options.get("d") or "\t"

    def pick(line: str) -> str:
        if options.has("c"):
            return "".join(line[span] for span in spans) if known(line) else UNKNOWN
        fields = line.split(delimiter)
        return delimiter.join(field for span in spans for field in fields[span]) if len(fields) > 1 else line

    understood = options.only("d f c") and len(spans) < 20
    filter_lines(
        call, call.input(options.operands), (lambda lines: list(map(pick, lines))) if understood else scrambled
    )


def _span(item: str) -> slice:
    first, dash, last = item.partition("-")
    return slice((integer(first) or 1) - 1, integer(last if dash else first))


@program("tr")
def translate(call: Invocation) -> None:
    options, source = call.options("d|delete s|squeeze-repeats"), call.stdin
    sets = [_characters(operand) for operand in options.operands]
    if not options.only("d s") or not all(sets) or len(sets) != 2 - options.has("d") or "[:" in "".join(sets):
        filter_lines(call, source, scrambled, exact=False)
        return
    targets = [None] * len(sets[0]) if options.has("d") else list(sets[1].ljust(len(sets[0]), sets[1][-1]))
    table = dict(zip(map(ord, sets[0]), targets, strict=False))
    call.print(lambda: source.text().translate(table))


def _characters(spelling: str) -> str:
    letters = "abcdefghijklmnopqrstuvwxyz"
    text = unescape(spelling).replace("[:lower:]", "a-z").replace("[:upper:]", "A-Z").replace("[:space:]", " \t\n\r")
    return text.replace("a-z", letters).replace("A-Z", letters.upper()).replace("0-9", "0123456789")
