"""`ed`, `ex` and `vim`, driven by a script."""

from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.registry import program
from covenant.shell.values import UNKNOWN

_WRITES = "w W wq wa wqa wqall wall write x xa xit up update sav saveas wn"
_OPENS = ("e", "E", "edit", "f", "file", "args", "argadd", "split", "n", "next")
_HARMLESS = ("", "p", "n", "l", "q", "Q", "qa", "quit", "print", "number", "nu", "set", "d", "s")


@program("ed ex vi vim nvim view")
def edit(call: Invocation) -> None:
    options = Options(call.args, "p|prompt=" if call.name == "ed" else "c|cmd= u= U= i= S= T= t= w> W>")
    files = [name for name in options.operands if not name.startswith("+") and name != "-"]
    given = options.all("c") + [name[1:] for name in options.operands if name.startswith("+")]
    script = given + [call.open(name).text() for name in options.all("S")]
    if not any(_verb(command)[0].startswith(("q", "x", "wq")) for command in _commands(script)):
        script.append(call.stdin.text())
    call.shell.runs_as_code(call.stdin)
    targets, harmless = list(options.outputs), True
    for command in _commands(script):
        verb, argument = _verb(command)
        harmless &= verb in _HARMLESS and UNKNOWN not in command and "\\=" not in command
        if argument.startswith("!") and verb in ("", "r", "w"):
            call.run_script(argument[1:])
        elif verb in _WRITES.split():
            targets += [argument.lstrip("!> ")] if argument.lstrip("!> ") else files
        elif verb in _OPENS and argument:
            files = [*files, argument.lstrip("! ")]
        elif UNKNOWN in verb + argument[:1] or verb in ("normal", "norm", "ZZ", "argdo", "bufdo", "exe", "execute"):
            targets += files if call.name != "view" and not options.has("R", "M") else []
    for name in dict.fromkeys(targets):
        call.write(name)
    if not harmless:
        call.has_side_effects()


def _commands(script: list[str]) -> list[str]:
    return [command for text in script for line in text.split("\n") for command in line.split("|")]


def _verb(command: str) -> tuple[str, str]:
    """The command's name without its address, and what follows it. `w! FILE` forces, while `w !CMD` pipes."""
    rest = command.lstrip(" \t:%,;$.0123456789").removeprefix("silent! ").removeprefix("silent ")
    length = next((index for index, char in enumerate(rest) if not (char.isascii() and char.isalpha())), len(rest))
    verb, argument = rest[:length], rest[length:]
    return verb, (argument.removeprefix("!") if verb else argument).strip()
