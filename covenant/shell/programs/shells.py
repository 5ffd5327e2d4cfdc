"""Programs that take shell code. A script on disk is not followed; one that the line itself wrote is."""

from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename
from covenant.shell.registry import program
from covenant.shell.syntax.nodes import Simple, plain
from covenant.shell.syntax.parser import parse
from covenant.shell.values import UNKNOWN

_MAX_SETTINGS = 1 << 16


def written_here(call: Invocation, name: str) -> str | None:
    """The text of a script that comes from this line: a pipe, a heredoc, or a file that it wrote."""
    entry = call.overlay.made(call.real(name))
    if name == "-" or call.descriptor(name) or (entry and entry.content):
        return call.open(name).text()
    return None


@program("sh bash dash zsh ksh ash")
def shell(call: Invocation) -> None:
    args = [f"-{arg[1:]}" if arg[:2] in ("+o", "+O", "+e", "+x") else arg for arg in call.args]
    options = Options(args, "o= O= rcfile= init-file= version help", stop_at_operand=True)
    if options.has("n", "version", "help"):
        return
    if options.has("i", "l", "login"):  # These run the user's profile first.
        call.has_side_effects()
    call.state = call.state.copy()
    call.state.options = frozenset(options.all("O", "o") + ["errexit"] * options.has("e"))
    first, *rest = options.operands or ["-"]
    if options.has("c"):
        call.run_script(first, rest)
    elif options.has("s"):
        _run_input(call, call.stdin.text(), ["sh", *options.operands])
    elif (code := written_here(call, first)) is not None:
        _run_input(call, code, [first, *rest])
    else:
        call.unknown(rest)


def _run_input(call: Invocation, code: str, arguments: list[str]) -> None:
    if UNKNOWN in code:
        call.unknown(arguments[1:])
    call.run_script(code, arguments)


@program("source .")
def source(call: Invocation) -> None:
    name, *args = call.args or [""]
    code = written_here(call, name)
    if code is None:
        code = call.open(name).text()
        if not _only_sets_variables(code):
            call.unknown(args)
            call.state.blur(call.state.variables)
            return
    arguments, call.printed = call.state.arguments, True
    call.state.arguments = [arguments[0], *args] if args else arguments
    call.after = call.shell.evaluate(code, call.state)
    for state in call.after:
        state.arguments, state.flow = arguments, "" if state.flow == "return" else state.flow


def _only_sets_variables(code: str) -> bool:
    if len(code) > _MAX_SETTINGS or any(mark in code for mark in ("$(", "`", "<(", ">(")):
        return False
    script = parse(code)
    return not script.rest and all(
        isinstance(each, Simple) and not each.redirects and list(map(plain, each.words)) in ([], ["export"])
        for each in script.commands
    )


def execute_file(call: Invocation) -> None:
    """A program that is named by its path."""
    code = written_here(call, call.program) if "/" in call.program else None
    if code is None:
        call.unknown(why=f"what {call.program} writes is not known")
        return
    interpreter = code.partition("\n")[0][2:].split() if code.startswith("#!") else []
    name, *flags = interpreter or ["sh"]
    call.run([basename(name), *flags, call.program, *call.args])


@program("su runuser script flock")
def with_command_option(call: Invocation) -> None:
    """`su`, `runuser`, `script` and `flock`."""
    spec = "c|command= " + ("w|wait|timeout= E|conflict-exit-code=" if call.name == "flock" else "s|shell= g= u|user=")
    options = call.options(spec, stop_at_operand=call.name == "flock")
    lock, *argv = options.operands or [""]
    if call.name == "flock" and not lock.isdigit() and not call.kind(lock):
        call.write(lock)
    if call.name == "script":
        call.write(lock or "typescript")
    if options.has("c") or argv[:1] in (["-c"], ["--command"]):
        call.run_script(options.get("c") or "".join(argv[1:2]))
    elif call.name == "flock":
        call.run(argv)
    elif options.has("u"):
        call.run(options.operands)
    else:
        call.run(["sh"])


@program("make gmake")
def make(call: Invocation) -> None:
    """The recipes of a makefile that the line wrote are taken to run, all of them."""
    options = call.options("f|file|makefile= C|directory= n|dry-run|just-print")
    text = None if options.has("n") else written_here(call, options.get("f", "Makefile"))
    for line in (text or "").split("\n"):
        recipe = line if line.startswith("\t") else line.partition(":")[2].partition(";")[2]
        call.run_script(recipe.lstrip("\t @-+").replace("$(", UNKNOWN + "$(: ").replace("$$", "$"))
    call.unknown([] if options.has("n") else None)


@program("at batch")
def later(call: Invocation) -> None:
    options = call.options("f= q= t=")
    call.shell.effects.background = True
    call.run(["sh", *options.all("f")])
