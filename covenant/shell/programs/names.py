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
    folder = call.real(".") if "-P" in call.args else call.cwd
    call.print(lambda: folder + "\n")


@program("dirname")
def dirname(call: Invocation) -> None:
    names = call.options().operands
    call.print(lambda: join_lines(_parent(name) for name in names))


def _parent(name: str) -> str:
    if parent := os.path.dirname(name.rstrip("/") or name):
        return parent
    if UNKNOWN in name:
        return UNKNOWN
    return "."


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
    call.predict(lambda: join_lines(_resolved(call, options, name) for name in options.operands))


def _resolved(call: Invocation, options: Options, name: str) -> str:
    if call.name == "readlink" and not options.has("f", "e", "m"):
        link = call.real(name, follow=False)
        if call.overlay.kind(link) != LINK:
            return ""
        return call.overlay.link_target(link)
    if options.has("s") and call.name == "realpath":
        path = overlay.normal(call.path(name))
    else:
        path = call.real(name)
    if options.has("relative-to"):
        return os.path.relpath(path, call.real(options.get("relative-to")))
    return path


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
    match [integer(arg) for arg in call.args]:
        case [int(last)]:
            numbers = range(1, last + 1)
        case [int(first), int(last)]:
            numbers = range(first, last + 1)
        case [int(first), int(step), int(last)] if step > 0:
            numbers = range(first, last + 1, step)
        case [int(first), int(step), int(last)] if step < 0:
            numbers = range(first, last - 1, step)
        case _:
            return
    call.print(lambda: join_lines(map(str, numbers[:_MAX_SEQUENCE])))
    if numbers[_MAX_SEQUENCE:]:
        call.print(UNKNOWN)


@program("ls dir")
def ls(call: Invocation) -> None:
    options = call.options("a|all A|almost-all d|directory r|reverse R|recursive I|ignore= w|width= T|tabsize= color?")
    columns = ""
    if options.has("l"):
        columns = f"{UNKNOWN} " * 8
    exact = options.only("1 a A d r p color")
    call.predict(lambda: join_lines((columns + name for name in _listing(call, options)), exact=exact))


def _listing(call: Invocation, options: Options) -> list[str]:
    names = [name for name in sorted(options.operands) or ["."] if UNKNOWN in name or call.kind(name, follow=False)]
    lines = []
    folders = []
    for name in names:
        if call.is_folder(name) and not options.has("d"):
            folders.append(name)
        else:
            lines.append(name)
    for folder in folders:
        if len(names) > 1:
            lines.append(f"{folder}:")
        lines += _contents(call, options, folder)
    if options.has("r"):
        lines.reverse()
    return lines


def _contents(call: Invocation, options: Options, folder: str) -> list[str]:
    real = call.real(folder)
    if options.has("R"):
        names = [overlay.basename(path) for path, _ in call.overlay.walk(real)]
    else:
        names = list(call.overlay.entries(real))
    lines = []
    if options.has("a"):
        lines += [".", ".."]
    for name in names:
        if name.startswith(".") and not options.has("a", "A"):
            continue
        if options.has("p") and call.kind(f"{folder}/{name}", follow=False) == FOLDER:
            name += "/"
        lines.append(name)
    return lines
