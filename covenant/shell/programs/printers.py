"""Programs through which literal text reaches a file or another program."""

from covenant.shell.invocation import Invocation
from covenant.shell.registry import program
from covenant.shell.simple_commands import store
from covenant.shell.streams import Stream
from covenant.shell.syntax.escapes import unescape
from covenant.shell.values import MAX_TEXT, OR, UNKNOWN, Exhausted, integer, known


@program("echo")
def echo(call: Invocation) -> None:
    args, flags = call.args[::-1], ""
    while args and len(args[-1]) > 1 and args[-1].startswith("-") and not args[-1][1:].strip("neE"):
        flags += args.pop()
    text = " ".join(reversed(args))
    call.print((unescape(text) if flags.rfind("e") > flags.rfind("E") else text) + ("" if "n" in flags else "\n"))


@program("printf")
def printf(call: Invocation) -> None:
    options = call.options("v=", stop_at_operand=True)
    template, *values = options.operands or [""]
    if len(template) * len(values) > MAX_TEXT:
        raise Exhausted
    pending = values[::-1]
    rounds = [format_once(template, pending)]
    while 0 < len(pending) < len(values):
        rounds.append(format_once(template, pending))
    if options.has("v"):
        store(call.shell, call.state, options.get("v"), "".join(rounds))
    call.print("" if options.has("v") else "".join(rounds))


def format_once(template: str, pending: list[str]) -> str:
    return "%".join(_fill(section, pending) for section in template.split("%%"))


def _fill(section: str, pending: list[str]) -> str:
    first, *fields = section.split("%")
    pieces = [unescape(first)]
    for field in fields:
        rest = field.lstrip("-+ #0123456789.")
        flags, value = field[: len(field) - len(rest)], pending.pop() if pending else ""
        pieces += [_convert(flags, rest[:1], value), unescape(rest[1:])]
    return "".join(pieces)


def _convert(flags: str, letter: str, value: str) -> str:
    number = integer(value or "0")
    if letter == "q":
        return "'" + value.replace("'", "'\\''") + "'"
    if len(flags) > 4 or (flags and not known(value)):
        return UNKNOWN
    try:
        if letter in ("s", "b"):
            return f"%{flags}s" % (unescape(value) if letter == "b" else value)
        return f"%{flags}{letter}" % number if letter in tuple("dixof") and number is not None else UNKNOWN
    except ValueError:
        return UNKNOWN


@program("cat")
def cat(call: Invocation) -> None:
    options = call.options()
    source = call.input(options.operands)
    call.print(source if options.only("u") else lambda: OR + source.text() + UNKNOWN)


@program("tee sponge")
def tee(call: Invocation) -> None:
    options, content = call.options("a|append"), Stream()
    content.add(call.stdin)
    for name in options.operands:
        if stream := call.descriptor(name):
            stream.add(content)
        call.write(name, content, append=options.has("a"))
    call.print(content if call.name == "tee" else "")
