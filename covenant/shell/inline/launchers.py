"""Interpreters: where each takes its code from."""

from covenant.shell.inline.dialects import DIALECTS
from covenant.shell.inline.python import follow
from covenant.shell.inline.scripts import TokenScript
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.programs.archives import extract, members
from covenant.shell.programs.tools import project_script
from covenant.shell.programs.wrappers import run_subcommand
from covenant.shell.registry import program
from covenant.shell.values import UNKNOWN, first_index

_NODE = "e|eval= p|print= -pe= r|require|import= input-type= env-file= c|check v|version test C= loader="
_PERL = "e|E= i? I= M|m? F? x? C? d? D? V?"
_RUBY = "e= i? I= r= F? x? C= E="


def _script(call: Invocation, given: list[str], operands: list[str]) -> tuple[str | None, list[str]]:
    """The code, if the line holds it, and its arguments. It is given by options, in a file or on standard input."""
    if given:
        return "\n".join(given), operands
    name, *args = operands or ["-"]
    code = call.text_from_line(name)
    if code is None or code.strip() == UNKNOWN:
        project_script(call, name, args)
        return None, args
    return code, args


@program("python pypy")
def python(call: Invocation) -> None:
    end = first_index(call.args, _ends_options) + 2
    options = Options(call.args[:end], "c= m= W= X= V|version h|help", stop_at_operand=True)
    args = options.operands + call.args[end:]
    if options.has("i"):
        call.has_side_effects()
    if options.has("m"):
        _module(call, options.get("m"), args)
    elif not options.has("V", "h"):
        code, args = _script(call, options.all("c")[-1:], args)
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
    """Returns the arguments of the code."""
    code, args = _script(call, given, operands)
    if code is not None:
        call.shell.runs_as_code(code)
        if dialect in ("ruby", "php"):  # Too much is built in to list all that writes.
            call.has_side_effects()
        TokenScript(call, DIALECTS[dialect], code, args).follow()
    return args


@program("node nodejs bun tsx ts-node")
def node(call: Invocation) -> None:
    options = call.options(_NODE, stop_at_operand=True)
    given = options.all("e", "p", "-pe")
    if call.name == "bun" and not given and options.operand(0).isalpha():  # One of its commands, and not a file.
        run_subcommand(call)
        return
    if options.has("r", "test", "loader", "prof", "cpu-prof", "heap-prof"):
        call.unknown([])
    if not options.has("c", "v", "test"):
        _follow(call, "javascript", given, options.operands)


@program("perl ruby")
def perl(call: Invocation) -> None:
    """Also Ruby, which took its options from Perl."""
    options = call.options(_PERL if call.name == "perl" else _RUBY, stop_at_operand=True)
    if options.has("v", "V", "version", "c") and not options.has("e"):
        return
    given = []
    if options.has("e"):
        given += [f"use {name};" for name in options.all("M")]
        given += [f"require '{name}';" for name in options.all("r")]
        given += options.all("e")
    files = _follow(call, call.name, given, options.operands)
    call.read(files)
    if not options.has("i"):
        return
    for name in files:
        if not call.is_folder(name):
            call.replace(name)
            if suffix := options.get("i"):
                call.replace(name + suffix)


@program("php")
def php(call: Invocation) -> None:
    options = call.options("r= d= c= f= l v|version", stop_at_operand=True)
    if not options.has("l", "v"):
        _follow(call, "php", options.all("r"), options.all("f") + options.operands)
