"""Programs through which literal text reaches a file or another program."""

import re
from contextlib import suppress

from covenant.shell.invocation import Invocation
from covenant.shell.registry import program
from covenant.shell.simple_commands import store
from covenant.shell.streams import Stream
from covenant.shell.syntax.escapes import unescape
from covenant.shell.values import MAX_TEXT, OR, UNKNOWN, Exhausted, first_index, integer, join_lines, known

_ECHO_FLAGS = re.compile("-[neE]+")


@program("echo")
def echo(call: Invocation) -> None:
    count = first_index(call.args, lambda arg: not _ECHO_FLAGS.fullmatch(arg))
    flags = "".join(call.args[:count])
    text = " ".join(call.args[count:])
    if flags.rfind("e") > flags.rfind("E"):
        text = unescape(text)
    if "n" not in flags:
        text += "\n"
    call.print(text)


@program("print")
def zsh_print(call: Invocation) -> None:
    options = call.options("u= f= v= C= x= X=", stop_at_operand=True)
    text = ("\n" if options.has("l") else " ").join(options.operands)
    if not options.has("r"):
        text = unescape(text)
    if not options.has("n"):
        text += "\n"
    if not options.only("l r n"):
        text = OR + join_lines(options.operands) + UNKNOWN
    if options.has("v"):
        store(call.shell, call.state, options.get("v"), UNKNOWN)
    output = call.descriptor(f"/dev/fd/{options.get('u')}")
    if output:
        output.add(text)
    else:
        call.print(text)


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
        call.printed = True
    else:
        call.print("".join(rounds))


def format_once(template: str, pending: list[str]) -> str:
    """Fill each field of the template with a value from the end of `pending`."""
    return "%".join(_fill(section, pending) for section in template.split("%%"))


def _fill(section: str, pending: list[str]) -> str:
    first, *fields = section.split("%")
    pieces = [unescape(first)]
    for field in fields:
        rest = field.lstrip("-+ #0123456789.")
        flags = field.removesuffix(rest)
        value = pending.pop() if pending else ""
        pieces += [_convert(flags, rest[:1], value), unescape(rest[1:])]
    return "".join(pieces)


def _convert(flags: str, letter: str, value: str) -> str:
    if letter == "q":
        return "'" + value.replace("'", "'\\''") + "'"
    if len(flags) > 4 or (flags and not known(value)):
        return UNKNOWN
    number = integer(value or "0")
    with suppress(ValueError):
        if letter == "s":
            return f"%{flags}s" % value
        if letter == "b":
            return f"%{flags}s" % unescape(value)
        if letter in tuple("dixof") and number is not None:
            return f"%{flags}{letter}" % number
    return UNKNOWN


@program("cat")
def cat(call: Invocation) -> None:
    options = call.options()
    source = call.input(options.operands)
    if options.only("u"):
        call.print(source)
    else:
        call.print(lambda: OR + source.text() + UNKNOWN)


@program("tee sponge")
def tee(call: Invocation) -> None:
    options = call.options("a|append")
    content = Stream()
    content.add(call.stdin)
    for name in options.operands:
        if stream := call.descriptor(name):
            stream.add(content)
        call.write(name, content, append=options.has("a"))
    call.printed = True
    if call.name == "tee":
        call.print(content)
