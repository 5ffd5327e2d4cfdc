"""Programs that take shell code. A script on disk is not followed; one that the line itself wrote is."""

from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import basename
from covenant.shell.programs.tools import project_script, unknown_program
from covenant.shell.registry import program
from covenant.shell.state import options_of
from covenant.shell.syntax.nodes import Simple, plain
from covenant.shell.syntax.parser import parse
from covenant.shell.values import UNKNOWN

_MAX_SETTINGS = 1 << 16


@program("sh bash dash zsh ksh ash")
def shell(call: Invocation) -> None:
    args = [f"-{arg[1:]}" if arg[:2] in ("+o", "+O", "+e", "+x") else arg for arg in call.args]
    options = Options(args, "o= O= rcfile= init-file= version help", stop_at_operand=True)
    if options.has("n", "version", "help"):
        return
    if options.has("i", "l", "login"):  # These run the user's profile first.
        call.has_side_effects()
    call.state = call.state.copy()
    call.state.options = options_of(call.name).union(options.all("O", "o"))
    if options.has("e"):
        call.state.options |= {"errexit"}

    first, *rest = options.operands or ["-"]
    if options.has("c"):
        call.run_script(first, rest)
    elif options.has("s"):
        _run_input(call, call.stdin.text(), ["sh", *options.operands])
    elif (code := call.text_from_line(first)) is not None:
        _run_input(call, code, [first, *rest])
    else:
        call.read([first])
        project_script(call, first, rest)


def _run_input(call: Invocation, code: str, arguments: list[str]) -> None:
    if UNKNOWN in code:
        call.unknown(arguments[1:])
    call.run_script(code, arguments)


@program("source .")
def source(call: Invocation) -> None:
    name, *args = call.args or [""]
    code = call.text_from_line(name)
    if code is None:
        code = call.open(name).text()
        if not _only_sets_variables(code):
            call.unknown(args)
            call.state.blur(call.state.variables)
            return
    outer_arguments = call.state.arguments
    if args:
        call.state.arguments = [outer_arguments[0], *args]
    call.printed = True
    call.after = call.shell.evaluate(code, call.state)
    for state in call.after:
        state.arguments = outer_arguments
        if state.flow == "return":
            state.flow = ""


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
    code = None
    if "/" in call.program:
        code = call.text_from_line(call.program)
    if code is None:
        project_script(call, call.program, call.args, why=f"what {call.program} writes is not known")
        return
    interpreter = []
    if code.startswith("#!"):
        interpreter = code.partition("\n")[0][2:].split()
    name, *flags = interpreter or ["sh"]
    call.run([basename(name), *flags, call.program, *call.args])


@program("flock")
def flock(call: Invocation) -> None:
    options = call.options("c|command= w|wait|timeout= E|conflict-exit-code=", stop_at_operand=True)
    lock, *argv = options.operands or [""]
    if not lock.isdigit() and not call.kind(lock):
        call.write(lock)
    if options.has("c") or argv[:1] in (["-c"], ["--command"]):
        call.run_script(options.get("c") or "".join(argv[1:2]))
    else:
        call.run(argv)


@program("su runuser script")
def start_session(call: Invocation) -> None:
    options = call.options("c|command= s|shell= g= u|user=")
    if call.name == "script":
        call.write(options.operand(0) or "typescript")
    if options.has("c"):
        call.run_script(options.get("c"))
    elif options.operand(1) in ("-c", "--command"):
        call.run_script(options.operand(2))
    elif options.has("u"):
        call.run(options.operands)
    else:
        call.run(["sh"])


@program("make gmake")
def make(call: Invocation) -> None:
    """The recipes of a makefile that the line wrote are taken to run, all of them."""
    options = call.options("f|file|makefile= C|directory= n|dry-run|just-print")
    if options.has("n"):
        call.unknown([])
        return
    text = call.text_from_line(options.get("f", "Makefile")) or ""
    for recipe in text.split("\n"):
        if not recipe.startswith("\t"):  # `TARGET: SOURCES; RECIPE`.
            recipe = recipe.partition(":")[2].partition(";")[2]
        code = recipe.lstrip("\t @-+").replace("$(", UNKNOWN + "$(: ").replace("$$", "$")
        if code:
            call.run_script(code)
    unknown_program(call, call.args)


@program("at batch")
def later(call: Invocation) -> None:
    options = call.options("f= q= t=")
    call.shell.effects.background = True
    call.run(["sh", *options.all("f")])
