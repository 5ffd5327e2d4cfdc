"""`ed`, `ex` and `vim`, driven by a script."""

import re

from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.registry import program
from covenant.shell.values import UNKNOWN

_WRITES = "w W wq wa wqa wqall wall write x xa xit up update sav saveas wn"
_OPENS = ("e", "E", "edit", "f", "file", "args", "argadd", "split", "n", "next")
_HARMLESS = ("", "p", "n", "l", "q", "Q", "qa", "quit", "print", "number", "nu", "set", "d", "s")
_COMMAND = re.compile(r"[ \t:%,;$.0-9]*(?:silent!? )?([a-zA-Z]*)(.*)", re.DOTALL)
_RUNS_MORE = ("normal", "norm", "ZZ", "argdo", "bufdo", "exe", "execute")


@program("ed ex vi vim nvim view")
def edit(call: Invocation) -> None:
    options = Options(call.args, "p|prompt=" if call.name == "ed" else "c|cmd= u= U= i= S= T= t= w> W>")
    files = [name for name in options.operands if not name.startswith("+") and name != "-"]
    call.read(files)
    script = options.all("c")
    script += [name[1:] for name in options.operands if name.startswith("+")]
    script += [call.open(name).text() for name in options.all("S")]
    quits = any(_verb(command)[0].startswith(("q", "x", "wq")) for command in _commands(script))
    if not quits:
        script.append(call.stdin.text())
    call.shell.runs_as_code(call.stdin)

    read_only = call.name == "view" or options.has("R", "M")
    targets = list(options.outputs)
    for command in _commands(script):
        verb, argument = _verb(command)
        named = argument.lstrip("!> ")
        if verb not in _HARMLESS or UNKNOWN in command or "\\=" in command:
            call.has_side_effects()
        if argument.startswith("!") and verb in ("", "r", "w"):
            call.run_script(argument[1:])
        elif verb in _WRITES.split():
            targets += [named] if named else files
        elif verb in _OPENS and argument:
            files.append(argument.lstrip("! "))
        elif (argument.startswith(UNKNOWN) or verb in _RUNS_MORE) and not read_only:
            targets += files
    for name in dict.fromkeys(targets):
        call.write(name)


def _commands(script: list[str]) -> list[str]:
    return [command for text in script for line in text.split("\n") for command in line.split("|")]


def _verb(command: str) -> tuple[str, str]:
    """The command's name without its address, and what follows it. `w! FILE` forces, while `w !CMD` pipes."""
    verb, argument = _COMMAND.findall(command)[0]
    if verb:
        argument = argument.removeprefix("!")
    return verb, argument.strip()
