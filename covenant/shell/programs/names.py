"""Programs that print file names, which another command may then write."""

import os

from covenant.shell import overlay
from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.registry import program
from covenant.shell.state import MAYBE
from covenant.shell.values import UNKNOWN, integer, join_lines

_MAX_SEQUENCE = 1000


@program("pwd")
def pwd(call: Invocation) -> None:
    call.print(lambda: (call.real(".") if "-P" in call.args else call.cwd) + "\n")


@program("dirname")
def dirname(call: Invocation) -> None:
    names = call.options().operands
    call.print(lambda: join_lines(_parent(name) for name in names))


def _parent(name: str) -> str:
    return os.path.dirname(name.rstrip("/") or name) or (UNKNOWN if UNKNOWN in name else ".")


@program("basename")
def basename(call: Invocation) -> None:
    options = call.options("a|multiple s|suffix=")
    names, suffix = options.operands, options.get("s")
    if len(names) == 2 and not options.has("a", "s"):
        names, suffix = names[:1], names[1]
    call.print(lambda: join_lines(base.removesuffix(suffix) or base for base in map(overlay.basename, names)))


@program("realpath readlink")
def realpath(call: Invocation) -> None:
    options = call.options("f|canonicalize e|canonicalize-existing m|canonicalize-missing s|no-symlinks relative-to=")

    def resolved(name: str) -> str:
        if call.name == "readlink" and not options.has("f", "e", "m"):
            link = call.real(name, follow=False)
            return call.overlay.link_target(link) if call.overlay.kind(link) == LINK else ""
        path = overlay.normal(call.path(name)) if options.has("s") and call.name == "realpath" else call.real(name)
        return os.path.relpath(path, call.real(options.get("relative-to"))) if options.has("relative-to") else path

    call.predict(lambda: join_lines(map(resolved, options.operands)))


@program("mktemp")
def mktemp(call: Invocation) -> None:
    """The name is random, but it is new and its folder is known, so any stand-in will do."""
    options = call.options("d|directory u|dry-run p= tmpdir? suffix= t")
    name = (options.operands or ["tmp.XXXXXX"])[0] + options.get("suffix")
    name = name.replace("XXX", f"XXX{len(call.shell.effects.writes)}", 1)
    if not options.operands or options.has("p", "tmpdir", "t"):
        name = f"{options.get('p') or options.get('tmpdir') or call.variable('TMPDIR') or '/tmp'}/{name}"
    if not options.has("u"):
        call.replace(name, overlay.MadeEntry(FOLDER if options.has("d") else FILE))
    call.print(lambda: name + "\n")


@program("which")
def which(call: Invocation) -> None:
    """Any usual folder will do, since programs are told apart by name."""
    call.state.status = MAYBE
    call.print(lambda: join_lines(f"/usr/bin/{name}" for name in call.options().operands))


@program("seq")
def seq(call: Invocation) -> None:
    numbers = [number for number in map(integer, call.args) if number is not None]
    if len(numbers) == len(call.args) and 0 < len(numbers) <= 3 and (step := numbers[1] if numbers[2:] else 1):
        span = range(numbers[0] if numbers[1:] else 1, numbers[-1] + (1 if step > 0 else -1), step)
        call.print(lambda: join_lines(map(str, span[:_MAX_SEQUENCE])) + UNKNOWN * bool(span[_MAX_SEQUENCE:]))


@program("ls dir")
def ls(call: Invocation) -> None:
    options = call.options("a|all A|almost-all d|directory r|reverse R|recursive I|ignore= w|width= T|tabsize= color?")
    columns = f"{UNKNOWN} " * 8 * options.has("l")
    exact = options.only("1 a A d r p color")
    call.predict(lambda: join_lines((columns + name for name in _listing(call, options)), exact=exact))


def _listing(call: Invocation, options: Options) -> list[str]:
    names = [name for name in sorted(options.operands) or ["."] if UNKNOWN in name or call.kind(name, follow=False)]
    lines = [name for name in names if options.has("d") or not call.is_folder(name)]
    for folder in (name for name in names if not options.has("d") and call.is_folder(name)):
        real = call.real(folder)
        below = [path for path, _ in call.overlay.walk(real)] if options.has("R") else call.overlay.entries(real)
        lines += [f"{folder}:"] * (len(names) > 1) + [".", ".."] * options.has("a")
        shown = [name for name in map(overlay.basename, below) if options.has("a", "A") or name[0] != "."]
        lines += [name + "/" * (options.has("p") and call.kind(f"{folder}/{name}", False) == FOLDER) for name in shown]
    return lines[::-1] if options.has("r") else lines
