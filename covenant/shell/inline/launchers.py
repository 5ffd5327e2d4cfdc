"""Interpreters: where each takes its code from."""

from covenant.shell.inline.dialects import DIALECTS
from covenant.shell.inline.python import follow
from covenant.shell.inline.scripts import TokenScript
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.programs.archives import extract, members
from covenant.shell.registry import program
from covenant.shell.values import UNKNOWN

_NODE = "e|eval= p|print= -pe= r|require|import= input-type= env-file= c|check v|version test C= loader="
_PERL = "e|E= i? I= M|m? F? x? C? d? D? V?"
_RUBY = "e= i? I= r= F? x? C= E="


def _script(call: Invocation, operands: list[str]) -> tuple[str | None, list[str]]:
    """The code in a file operand or on standard input, if the line holds it, and the arguments that it gets."""
    name, *args = operands or ["-"]
    code = call.text_from_line(name)
    if code is None or code.strip() == UNKNOWN:
        call.unknown(args)
        return None, args
    return code, args


@program("python pypy")
def python(call: Invocation) -> None:
    cut = next((index for index, arg in enumerate(call.args) if _ends_options(arg)), len(call.args))
    options = Options(call.args[: cut + 2], "c= m= W= X= V|version h|help", stop_at_operand=True)
    args = options.operands + call.args[cut + 2 :]
    if options.has("i"):
        call.has_side_effects()
    if options.has("m"):
        _module(call, options.get("m"), args)
    elif not options.has("V", "h"):
        code, args = (options.get("c"), args) if options.has("c") else _script(call, args)
        if code is not None:
            call.shell.runs_as_code(code)
            follow(call, code, args)


def _ends_options(arg: str) -> bool:
    return arg.startswith("-") and not arg.startswith("--") and arg.endswith(("c", "m")) and len(arg) < 5


def _module(call: Invocation, name: str, args: list[str]) -> None:
    if name not in ("zipfile", "tarfile"):
        call.run([name, *args])
        return
    options = Options(args, "e|extract= c|create> l|list= t|test=")
    for archive in options.all("e"):
        extract(call, members(call, archive), "".join(options.operands[:1]))
    for archive in options.outputs:
        call.write(archive)


def _follow(call: Invocation, dialect: str, given: list[str], operands: list[str]) -> list[str]:
    code, args = ("\n".join(given), operands) if given else _script(call, operands)
    if code is not None:
        call.shell.runs_as_code(code)
        if dialect in ("ruby", "php"):  # Too much is built in to list all that writes.
            call.has_side_effects()
        TokenScript(call, DIALECTS[dialect], code, args).follow()
    return args


@program("node nodejs bun tsx ts-node")
def node(call: Invocation) -> None:
    options = call.options(_NODE, stop_at_operand=True)
    if options.has("r", "test", "loader", "prof", "cpu-prof", "heap-prof"):
        call.unknown([])
    if not options.has("c", "v", "test"):
        _follow(call, "javascript", options.all("e", "p", "-pe"), options.operands)


@program("perl ruby")
def perl(call: Invocation) -> None:
    """Also Ruby, which took its options from Perl."""
    options = call.options(_PERL if call.name == "perl" else _RUBY, stop_at_operand=True)
    if options.has("v", "V", "version", "c") and not options.has("e"):
        return
    modules = [f"use {name};" for name in options.all("M")] + [f"require '{name}';" for name in options.all("r")]
    given = modules + options.all("e") if options.has("e") else []
    files = _follow(call, call.name, given, options.operands)
    for name in files if options.has("i") else ():
        if not call.is_folder(name):
            call.replace(name)
            call.replace(name + options.get("i") if options.get("i") else "")


@program("php")
def php(call: Invocation) -> None:
    options = call.options("r= d= c= f= l v|version", stop_at_operand=True)
    if not options.has("l", "v"):
        _follow(call, "php", options.all("r"), options.all("f") + options.operands)
