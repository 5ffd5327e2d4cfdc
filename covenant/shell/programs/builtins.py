"""Builtins that change the shell itself."""

from covenant.shell.expansion.words import Expander
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import normal
from covenant.shell.registry import program
from covenant.shell.simple_commands import store
from covenant.shell.state import FALSE, LIKELY, MAYBE, OUTER, TRUE, status_of
from covenant.shell.syntax.nodes import TextPart
from covenant.shell.syntax.parser import parse
from covenant.shell.values import OR, UNKNOWN, integer, known, split_lines

_SET_LETTERS = {"e": "errexit", "f": "noglob"}


def _done(call: Invocation, status: str = TRUE) -> None:
    call.printed, call.state.status = True, status


@program(": true false")
def constant(call: Invocation) -> None:
    _done(call, status_of(call.name != "false"))


@program("cd pushd popd")
def change_folder(call: Invocation) -> None:
    state, options = call.state, call.options()
    target = _destination(call, options.operands)
    _done(call, LIKELY)
    if not call.is_folder(target) and not _may_appear(call, target):
        call.after = [state, state.copy(FALSE)]
    if call.name != "cd":
        kept = state.folders if call.name == "pushd" and options.operands else state.folders[:-1]
        state.folders = (*kept, state.cwd) if call.name == "pushd" else kept
    state.variables["OLDPWD"] = state.cwd
    state.cwd = call.real(target) if options.has("P") else normal(call.path(target))


def _destination(call: Invocation, operands: list[str]) -> str:
    if call.name == "popd" or (call.name == "pushd" and not operands):
        return call.state.folders[-1] if call.state.folders else "."
    if not operands or operands[0] == "-":
        return call.variable("HOME", UNKNOWN) if not operands else str(call.state.variables.get("OLDPWD", UNKNOWN))
    searched = [] if operands[0].startswith(("/", "./", "../")) else call.variable("CDPATH").split(":")
    return next(filter(call.is_folder, (f"{each}/{operands[0]}" for each in searched if each)), operands[0] or ".")


def _may_appear(call: Invocation, target: str) -> bool:
    """Whether nothing is learned from a folder being missing now, or the shell would stop if it were."""
    blind = call.overlay.disk is None or UNKNOWN in call.path(target)
    return (
        blind or bool(call.shell.effects.unknown) or call.shell.effects.side_effects or "errexit" in call.state.options
    )


@program("declare typeset local export readonly")
def declare(call: Invocation) -> None:
    state, options = call.state, call.options()
    for operand in options.operands:
        name, equals, value = operand.partition("=")
        if call.name not in ("export", "readonly"):
            _introduce(call, options, name)
        if equals:
            store(call.shell, state, name, value)
    _done(call)


def _introduce(call: Invocation, options: Options, name: str) -> None:
    state, letter = call.state, next((letter for letter in "nilu" if options.has(letter)), "")
    fresh = name not in state.shadowed and not options.has("g", "p", "f")
    if fresh:
        state.shadowed = {**state.shadowed, name: state.variables.get(name, call.shell.env.get(name, UNKNOWN))}
    if letter == "n" or (fresh and call.name == "local"):
        state.variables[name] = None
    if letter:
        state.attributes = {**state.attributes, name: letter}


@program("unset")
def unset(call: Invocation) -> None:
    options = call.options()
    if options.has("f"):
        call.state.functions = {name: body for name, body in call.state.functions.items() if name not in call.args}
    else:
        call.state.variables |= dict.fromkeys(name for name in options.operands if "[" not in name)
        call.state.blur(name.partition("[")[0] for name in options.operands if "[" in name)
    _done(call)


@program("set")
def set_options(call: Invocation) -> None:
    args = call.args[::-1]
    while args and args[-1].startswith(("-", "+")) and args[-1] != "--":
        flags = args.pop()
        names = [args.pop() if letter == "o" and args else _SET_LETTERS.get(letter, "") for letter in flags[1:]]
        _switch(call, names, flags.startswith("-"))
    if args:
        call.state.arguments = [call.state.arguments[0], *args[::-1][args[-1] == "--" :]]
    _done(call)


@program("shopt")
def shopt(call: Invocation) -> None:
    options = call.options()
    if options.has("s", "u"):
        _switch(call, options.operands, options.has("s"))
    _done(call, LIKELY)


def _switch(call: Invocation, names: list[str], on: bool) -> None:
    options = call.state.options
    call.state.options = options.union(names) if on else options.difference(names)


@program("shift")
def shift(call: Invocation) -> None:
    first, *rest = call.state.arguments
    count = integer(call.args[0]) if call.args else 1
    call.state.arguments = [first, *(rest if count is None or rest == [UNKNOWN] else rest[count:])]
    _done(call, LIKELY)


@program("return exit")
def leave(call: Invocation) -> None:
    """Outside a function or a sourced script, `return` only fails."""
    call.state.flow = call.name if call.name == "exit" or call.shell.depth > 1 else ""
    code = integer(call.args[0]) if call.args and call.state.flow else None
    _done(call, status_of(None if code is None else code == 0))


@program("break continue")
def leave_loop(call: Invocation) -> None:
    levels = min(max(integer("".join(call.args[:1])) or 1, 1), call.shell.loops)
    call.state.flow = OUTER * (levels - 1) + call.name if levels else ""
    _done(call, MAYBE)


@program("eval")
def evaluate(call: Invocation) -> None:
    code, call.printed = " ".join(call.args).removeprefix("-- "), True
    call.state.blur(call.state.variables if code.startswith(UNKNOWN) else ())
    call.after = call.shell.evaluate(code, call.state)


@program("alias")
def alias(call: Invocation) -> None:
    for name, equals, text in (arg.partition("=") for arg in call.args):
        if equals and text.split()[:1] != [name]:
            call.state.functions = {**call.state.functions, name: parse(f'{text} "$@"')}


@program("trap")
def trap(call: Invocation) -> None:
    operands = call.options().operands
    if len(operands) > 1 and operands[0] not in ("-", *call.state.traps):
        call.state.traps += (operands[0],)
    _done(call)


@program("wait")
def wait(call: Invocation) -> None:
    waited_for_all = not call.args or call.shell.jobs == 1
    if waited_for_all and not call.shell.doubt:
        call.shell.jobs = 0
    _done(call, LIKELY)


@program("disown bg")
def detach(call: Invocation) -> None:
    call.shell.effects.background = True


@program("let")
def let(call: Invocation) -> None:
    for arg in call.args:
        Expander(call.shell, call.state).calculate([TextPart(arg, True)])
    _done(call, MAYBE)


@program("getopts")
def getopts(call: Invocation) -> None:
    call.state.variables |= dict.fromkeys([*call.args[1:2], "OPTARG", "OPTIND"], UNKNOWN)
    _done(call, MAYBE)


def _separator(options: Options) -> str:
    return options.get("d", "\n")[:1] or "\0"


@program("read")
def read(call: Invocation) -> None:
    options = call.options("a= d= i= n= N= p= t= u=")
    source = call.state.descriptors.get(options.get("u", "0"))
    line = source.take(_separator(options)) if source else UNKNOWN
    call.shell.lines_taken += line is not None and line != UNKNOWN
    names, separators = options.operands or ["REPLY"], call.variable("IFS", " \t\n")
    if options.has("a"):
        fields = _fields(line or "", separators, 1000)
        call.state.variables[options.get("a")] = {str(index): field for index, field in enumerate(fields)}
    else:
        fields = _fields(line or "", separators, len(names))
        fields += ["" if known(line or "") else UNKNOWN] * len(names)
        for name, field in zip(names, fields, strict=False):
            store(call.shell, call.state, name, field)
    _done(call, MAYBE if line == UNKNOWN else status_of(line is not None))


def _fields(line: str, separators: str, most: int) -> list[str]:
    blanks = "".join(char for char in separators if char.isspace())
    fields: list[str] = []
    rest = line.strip(blanks)
    while rest and len(fields) < most - 1:
        end = min((rest.index(char) for char in separators if char in rest), default=len(rest))
        fields.append(rest[:end])
        rest = rest[end + 1 :].lstrip(blanks)
    return [*fields, rest] if rest else fields


@program("mapfile readarray")
def mapfile(call: Invocation) -> None:
    options = call.options("d= n= O= s= u= C= c=")
    text = call.stdin.text() if options.only("d t") else f"{call.stdin.text()}\n{UNKNOWN}"
    lines = split_lines(text, _separator(options)) + [UNKNOWN] * (OR in text)
    call.state.variables[(options.operands or ["MAPFILE"])[0]] = {str(index): line for index, line in enumerate(lines)}
    if options.has("C"):
        call.unknown()
    _done(call)
