"""Programs that take the names of the files that they change from a patch."""

from collections.abc import Iterator

from covenant.core.apply_patch import PatchVerb, read_header
from covenant.shell.invocation import Invocation
from covenant.shell.overlay import basename
from covenant.shell.registry import program
from covenant.shell.syntax.escapes import unescape
from covenant.shell.values import UNKNOWN, integer, split_lines

_PATCH = """p|strip= i|input= d|directory= o|output= r|reject-file= dry-run|check|C b|backup z|suffix= B|prefix=
    F|fuzz= D|ifdef= V|version-control= R|reverse"""
_MOVES = ("rename from ", "rename to ", "copy to ")


def patched_files(call: Invocation, text: str, strip: int | None) -> list[str]:
    """The names in a patch's headers, less `strip` folders, or less all of them for None."""
    if UNKNOWN in split_lines(text):
        call.unknown([], f"the patch given to {call.name} is not known")
    names = []
    for name, prefixed in _header_names(split_lines(text)):
        if name == "/dev/null":
            continue
        if strip is None:
            names.append(basename(name))
        else:
            count = strip if prefixed else max(strip - 1, 0)
            names.append(name.split("/", count)[-1])
    return list(dict.fromkeys(names))


def _header_names(lines: list[str]) -> Iterator[tuple[str, bool]]:
    """Each name, and whether it has git's `a/` or `b/` before it."""
    for line, following in zip(lines, [*lines[1:], ""], strict=False):
        if (line[:4], following[:4]) in (("--- ", "+++ "), ("*** ", "--- ")):
            yield from ((_unquoted(each[4:].partition("\t")[0]), True) for each in (line, following))
        elif line.startswith(_MOVES):
            yield _unquoted(line.split(" ", 2)[2]), False
        elif line.startswith("diff --git "):
            both = line.removeprefix("diff --git ")
            old, new = both[: len(both) // 2], both[len(both) // 2 + 1 :]
            if old.partition("/")[2] == new.partition("/")[2]:
                yield _unquoted(new), True


def _unquoted(name: str) -> str:
    name = name.strip()
    if not name.startswith('"'):
        return name
    return unescape(name.strip('"')).encode("latin-1", "replace").decode(errors="surrogateescape")


@program("patch")
def patch(call: Invocation) -> None:
    options = call.options(_PATCH)
    if options.has("dry-run"):
        return
    call.cwd = call.path(options.get("d"))
    text = call.input(options.all("i") or options.operands[1:2]).text()
    names = options.all("o") or options.operands[:1] or _targets(call, text, integer(options.get("p")))
    if options.has("o"):
        call.read(options.operands[:1])
    for name in names + options.all("r"):
        call.write_output(name)
    if options.has("b"):
        for name in names:
            backup = name + options.get("z", ".orig")
            call.rename(name, backup)
            call.replace(backup)


def _targets(call: Invocation, text: str, strip: int | None) -> list[str]:
    whole = [name for name in patched_files(call, text, 0) if strip is None and call.kind(name)]
    return whole or patched_files(call, text, strip)


@program("apply_patch applypatch")
def apply_patch(call: Invocation) -> None:
    text = call.args[0] if call.args else call.stdin.text()
    if UNKNOWN in split_lines(text):
        call.unknown([], "the patch is not known")
    previous = ""
    for header in filter(None, map(read_header, split_lines(text))):
        if header.verb is PatchVerb.DELETE:
            call.remove(header.path)
        else:
            call.write(header.path)
        if header.verb is PatchVerb.MOVE:
            call.rename(previous, header.path)
            call.remove(previous)
        previous = header.path
