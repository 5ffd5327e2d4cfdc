"""Archivers and compressors.

An archive that the line itself makes is represented by the names of its members, one to a line, after `LISTING`.
"""

import io
import tarfile
import zipfile
from collections.abc import Callable

from covenant.shell.disk import FILE, FOLDER
from covenant.shell.expansion.patterns import matches
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import MadeEntry, basename, join
from covenant.shell.programs.sed import substituted
from covenant.shell.registry import program
from covenant.shell.streams import Stream
from covenant.shell.values import UNKNOWN, Exhausted, integer, join_lines, split_lines

LISTING = f"{UNKNOWN}archive\n"
_TAR = """c|create x|extract|get t|list r|append u|update A|concatenate d|diff|compare delete f|file= C|directory=
    T|files-from= X|exclude-from= exclude= exclude-vcs strip-components= O|to-stdout remove-files k|keep-old-files
    skip-old-files transform|xform= to-command= I|use-compress-program= checkpoint-action= g|listed-incremental>
    index-file> b|blocking-factor= H|format= owner= group= mode= mtime= N|newer= sort=
    one-top-level? P|absolute-names"""
_SUFFIXES = {"gz": ".gz", "pi": ".gz", "bz": ".bz2", "xz": ".xz", "zs": ".zst", "lz": ".lzma"}


def members(call: Invocation, archive: str) -> list[str] | None:
    """The files in a tar or zip archive, or None if it cannot be read."""
    entry = call.overlay.made(call.real(archive))
    if archive == "-" or call.descriptor(archive) or (entry and entry.content):
        text = call.open(archive).text()
        if text.startswith(LISTING):
            return split_lines(text.removeprefix(LISTING))
        return _stored_names(call, text.encode(errors="replace" if UNKNOWN in text[:9] else "surrogateescape"))
    return _stored_names(call, call.overlay.read(call.real(archive)) or b"")


def _stored_names(call: Invocation, data: bytes) -> list[str] | None:
    try:
        if data.startswith(b"PK"):
            return [name for name in zipfile.ZipFile(io.BytesIO(data)).namelist() if not name.endswith("/")]
        names = []
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            for member in archive:
                call.overlay.budget.spend(1 + member.size // 4096)
                names += [member.name] * (not member.isdir())
        return names
    except Exhausted:
        raise
    except Exception:  # Each decompressor has errors of its own for a damaged file.
        return None


def extract(call: Invocation, names: list[str] | None, folder: str, keep_existing: bool = False) -> None:
    if names is None:
        call.unknown([folder], f"what {call.name} would unpack is not known")
    for target in (join(folder or ".", name.lstrip("/")) for name in names or ()):
        if not (keep_existing and call.kind(target, follow=False)):
            call.replace(target)


def _covers(patterns: list[str], name: str, anchored: bool = True) -> bool:
    """Whether a pattern names this member or a folder that it lies in."""
    parts = name.removeprefix("./").split("/")
    starts = [0] if anchored else range(len(parts))
    runs = ["/".join(parts[start:end]) for start in starts for end in range(start + 1, len(parts) + 1)]
    return any(matches(each.removeprefix("./").rstrip("/") or "*", run) for each in patterns for run in runs)


def gather(call: Invocation, folder: str, names: list[str], excluded: Callable[[str], bool]) -> list[str]:
    """The files that packing these names would take, relative to the folder."""
    found = []
    for name in (name for name in names if not excluded(name)):
        real = call.real(join(folder or ".", name), follow=False)
        if call.overlay.kind(real) != FOLDER:
            found.append(name)
            continue
        below = call.overlay.walk(real, lambda path, _: excluded(path), name.rstrip("/") + "/")
        found += [path for path, kind in below if kind != FOLDER]
    return found


def deliver(call: Invocation, archive: str, names: Callable[[], list[str]]) -> None:
    content = Stream(lambda: LISTING + join_lines(names()))
    if archive == "-":
        call.print(content)
    else:
        call.write(archive, content)


@program("tar gtar bsdtar")
def tar(call: Invocation) -> None:
    call.args = _with_dashes(call.args)
    options = call.options(_TAR)
    archive, folder = options.get("f", "-"), "."
    for step in options.all("C"):
        folder = join(folder, step)
    listed = [line for name in options.all("T") for line in split_lines(call.open(name).text().replace("\0", "\n"))]
    names = options.operands + listed
    if options.has("I"):
        call.has_side_effects()
    if options.has("to-command", "checkpoint-action") or " " in options.get("I"):
        call.unreadable(" ".join(options.all("to-command", "checkpoint-action", "I")))
    if options.has("c", "r", "u", "A", "delete"):
        _pack(call, options, archive, folder, names)
    elif options.has("x") and not options.has("O", "to-command"):
        found = members(call, archive)
        chosen = _unpacked(call, options, names, found) if found is not None else None
        call.hand(join(folder, name) for name in names if chosen is None)
        extract(call, chosen, join(folder, options.get("one-top-level")), options.has("k", "skip-old-files"))
    elif options.has("t"):
        _list_members(call, archive)


def _list_members(call: Invocation, archive: str) -> None:
    call.predict(lambda: join_lines(members(call, archive) or [UNKNOWN], exact=False))


def _with_dashes(args: list[str]) -> list[str]:
    """The traditional `tar xzf FILE`, in which values follow in the order of their letters."""
    if not args or args[0].startswith("-"):
        return args
    spelled, rest = [], args[1:]
    for letter in args[0]:
        spelled += [f"-{letter}", *([rest.pop(0)] if letter in "fCTXIbgHN" and rest else [])]
    return spelled + rest


def _exclusions(call: Invocation, options: Options) -> list[str]:
    listed = [line for name in options.all("X") for line in split_lines(call.open(name).text())]
    return options.all("exclude") + listed + [".git"] * options.has("exclude-vcs")


def _pack(call: Invocation, options: Options, archive: str, folder: str, names: list[str]) -> None:
    exclusions = _exclusions(call, options)
    deliver(call, archive, lambda: gather(call, folder, names, lambda path: _covers(exclusions, path, anchored=False)))
    for name in names if options.has("remove-files") else ():
        call.remove(join(folder, name), recursive=True)


def _unpacked(call: Invocation, options: Options, wanted: list[str], found: list[str]) -> list[str]:
    exclusions, strip = _exclusions(call, options), integer(options.get("strip-components")) or 0
    names = [name for name in found if _covers(wanted or ["*"], name, anchored=not options.has("no-anchored"))]
    names = [name for name in names if not _covers(exclusions, name, anchored=False)]
    for script in options.all("transform"):
        names = [substituted(call, script, name) or UNKNOWN for name in names]
    return [name.split("/", strip)[-1] for name in names if name.count("/") >= strip]


@program("unzip")
def unzip(call: Invocation) -> None:
    cut = call.args.index("-x") if "-x" in call.args else len(call.args)
    excluded = call.args[cut + 1 :]
    options = call.options("d= P=")
    skipped = set(excluded)
    archive, *wanted = [name for name in options.operands if name not in skipped] or [""]
    if options.has("Z") and options.has("1"):
        _list_members(call, archive)
    if options.has("l", "t", "p", "c", "v", "Z", "z") or not archive:
        return
    found = members(call, archive if call.kind(archive) else f"{archive}.zip")
    fold = str.lower if options.has("C") else str
    patterns = list(map(fold, wanted or ["*"]))
    chosen = [name for name in found or () if _covers(patterns, fold(name)) and not _covers(excluded, name)]
    names = None if found is None else list(map(basename, chosen)) if options.has("j") else chosen
    call.hand(join(options.get("d", "."), name) for name in wanted if found is None)
    extract(call, names, options.get("d"), options.has("n"))


@program("zip")
def zip_files(call: Invocation) -> None:
    cut = next((index for index, arg in enumerate(call.args) if arg in ("-x", "--exclude")), len(call.args))
    call.args, excluded = call.args[:cut], call.args[cut + 1 :]
    options = call.options("m|move r|recurse-paths d|delete j|junk-paths b= n= t= P|password= O|out> -sf")
    archive, *names = options.operands or ["-"]
    if options.has("-sf"):
        return
    names += split_lines(call.stdin.text()) if options.has("@") else []

    def packed() -> list[str]:
        taken = [name for name in names if options.has("r") or not call.is_folder(name)]
        return gather(call, "", taken, lambda path: _covers(excluded, path))

    deliver(call, archive if "." in basename(archive) or archive == "-" else f"{archive}.zip", packed)
    for name in packed() if options.has("m") else ():
        call.remove(name)


@program("cpio")
def cpio(call: Invocation) -> None:
    options = call.options("i|extract o|create p|pass-through t|list D|directory= F|file= H|format= O> I= R=")
    if options.has("p") and options.operands:
        extract(
            call, [name for name in split_lines(call.stdin.text()) if not call.is_folder(name)], options.operands[0]
        )
    elif options.has("i") and not options.has("t"):
        call.unknown()
    elif options.has("o"):
        call.write(options.get("F"))


@program("zcat gzcat bzcat xzcat zstdcat")
def decompress_to_output(call: Invocation) -> None:
    """The bytes pass unchanged, since an archive's members are found whether or not it is compressed."""
    source = call.input(call.options("S|suffix= T|threads=").operands)
    call.print(source.text)


@program("gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lzma unlzma pigz compress")
def compress(call: Invocation) -> None:
    options = call.options(
        "c|stdout|to-stdout d|decompress|uncompress k|keep l|list t|test r|recursive S|suffix= T|threads= o> rm"
    )
    unpacks = options.has("d") or "un" in call.name
    suffix = options.get("S") or _SUFFIXES.get(call.name.replace("un", "")[:2], ".Z")
    if options.has("c", "l", "t") or not options.operands:
        decompress_to_output(call)
        return
    keeps = options.has("k") or ("zstd" in call.name and not options.has("rm"))
    for name in gather(call, "", options.operands, lambda _: False) if options.has("r") else options.operands:
        if not options.has("o") and not call.is_folder(name):
            call.replace(name.removesuffix(suffix) if unpacks else name + suffix, MadeEntry(FILE, call.real(name)))
        if not keeps and not call.is_folder(name):
            call.remove(name)
