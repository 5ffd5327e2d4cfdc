"""Builtins that change the shell itself."""

from collections import deque
from itertools import zip_longest

from covenant.shell.expansion.words import Expander
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import normal
from covenant.shell.registry import program
from covenant.shell.simple_commands import store
from covenant.shell.state import FALSE, LIKELY, MAYBE, OUTER, TRUE, status_of
from covenant.shell.streams import Stream
from covenant.shell.syntax.nodes import TextPart
from covenant.shell.syntax.parser import parse
from covenant.shell.values import OR, UNKNOWN, integer, known, numbered, split_lines

_SET_LETTERS = {"e": "errexit", "f": "noglob"}


def _done(call: Invocation, status: str = TRUE) -> None:
    call.printed = True
    call.state.status = status


@program(": true false")
def constant(call: Invocation) -> None:
    _done(call, status_of(call.name != "false"))


@program("cd pushd popd")
def change_folder(call: Invocation) -> None:
    state = call.state
    options = call.options()
    target = _destination(call, options.operands)
    _done(call, LIKELY)
    if not call.is_folder(target) and not _may_appear(call, target):
        call.after = [state, state.copy(FALSE)]
    if call.name == "popd" or (call.name == "pushd" and not options.operands):
        state.folders = state.folders[:-1]
    if call.name == "pushd":
        state.folders += (state.cwd,)
    state.variables["OLDPWD"] = state.cwd
    if options.has("P"):
        state.cwd = call.real(target)
    else:
        state.cwd = normal(call.path(target))


def _destination(call: Invocation, operands: list[str]) -> str:
    if call.name == "popd" or (call.name == "pushd" and not operands):
        stack = call.state.folders or (".",)
        return stack[-1]
    if not operands:
        return call.variable("HOME", UNKNOWN)
    name = operands[0]
    if name == "-":
        return str(call.state.variables.get("OLDPWD", UNKNOWN))
    if not name.startswith(("/", "./", "../")):
        for folder in call.variable("CDPATH").split(":"):
            if folder and call.is_folder(f"{folder}/{name}"):
                return f"{folder}/{name}"
    return name or "."


def _may_appear(call: Invocation, target: str) -> bool:
    """Whether nothing is learned from a folder being missing now, or the shell would stop if it were."""
    effects = call.shell.effects
    blind = call.overlay.disk is None or UNKNOWN in call.path(target)
    return blind or bool(effects.unknown) or effects.side_effects or "errexit" in call.state.options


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
    args = deque(call.args)
    while args and args[0].startswith(("-", "+")) and args[0] != "--":
        flags = args.popleft()
        for letter in flags[1:]:
            name = _SET_LETTERS.get(letter, "")
            if letter == "o" and args:
                name = args.popleft()
            _switch(call, [name], on=flags.startswith("-"))
    if args:
        if args[0] == "--":
            args.popleft()
        call.state.arguments = [call.state.arguments[0], *args]
    _done(call)


@program("shopt")
def shopt(call: Invocation) -> None:
    options = call.options()
    if options.has("s", "u"):
        _switch(call, options.operands, options.has("s"))
    _done(call, LIKELY)


def _switch(call: Invocation, names: list[str], on: bool) -> None:
    if on:
        call.state.options |= set(names)
    else:
        call.state.options -= set(names)


@program("shift")
def shift(call: Invocation) -> None:
    first, *rest = call.state.arguments
    count = integer(call.args[0]) if call.args else 1
    if count is not None and rest != [UNKNOWN]:
        call.state.arguments = [first, *rest[count:]]
    _done(call, LIKELY)


@program("return exit")
def leave(call: Invocation) -> None:
    """Outside a function or a sourced script, `return` only fails."""
    _done(call, MAYBE)
    if call.name == "return" and call.shell.depth <= 1:
        return
    call.state.flow = call.name
    code = integer("".join(call.args[:1]))
    if code is not None:
        call.state.status = status_of(code == 0)


@program("break continue")
def leave_loop(call: Invocation) -> None:
    asked = max(integer("".join(call.args[:1])) or 1, 1)
    levels = min(asked, call.shell.loops)
    if levels:
        call.state.flow = OUTER * (levels - 1) + call.name
    _done(call, MAYBE)


@program("eval")
def evaluate(call: Invocation) -> None:
    code = " ".join(call.args).removeprefix("-- ")
    if code.startswith(UNKNOWN):  # It may set any variable.
        call.state.blur(call.state.variables)
    call.printed = True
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
    source = call.state.descriptors.get(options.get("u", "0")) or Stream(UNKNOWN)
    line = source.take(_separator(options))
    if line is None:
        _done(call, FALSE)
        line = ""
    elif line == UNKNOWN:
        _done(call, MAYBE)
    else:
        _done(call)
        call.shell.lines_taken += 1

    separators = call.variable("IFS", " \t\n")
    if options.has("a"):
        call.state.variables[options.get("a")] = numbered(_fields(line, separators, 1000))
        return
    names = options.operands or ["REPLY"]
    missing = "" if known(line) else UNKNOWN
    for name, field in zip_longest(names, _fields(line, separators, len(names)), fillvalue=missing):
        store(call.shell, call.state, name, field)


def _fields(line: str, separators: str, most: int) -> list[str]:
    """The last field takes all that is left."""
    blanks = "".join(char for char in separators if char.isspace())
    fields: list[str] = []
    rest = line.strip(blanks)
    while rest and len(fields) < most - 1:
        end = min((rest.index(char) for char in separators if char in rest), default=len(rest))
        fields.append(rest[:end])
        rest = rest[end + 1 :].lstrip(blanks)
    if rest:
        fields.append(rest)
    return fields


@program("mapfile readarray")
def mapfile(call: Invocation) -> None:
    options = call.options("d= n= O= s= u= C= c=")
    text = call.stdin.text()
    if not options.only("d t"):
        text += f"\n{UNKNOWN}"
    lines = split_lines(text, _separator(options))
    if OR in text:
        lines.append(UNKNOWN)
    call.state.variables[options.operand(0, "MAPFILE")] = numbered(lines)
    if options.has("C"):
        call.unknown()
    _done(call)
