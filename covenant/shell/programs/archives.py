"""Archivers and compressors.

An archive that the line itself makes is represented by the names of its members, one to a line, after `LISTING`.
"""

import io
from collections.abc import Callable

from covenant.shell.disk import FILE, FOLDER
from covenant.shell.expansion.patterns import matches
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import MadeEntry, basename, join
from covenant.shell.programs.copies import copy_tree
from covenant.shell.programs.sed import substituted
from covenant.shell.registry import program
from covenant.shell.streams import Stream
from covenant.shell.values import UNKNOWN, Exhausted, first_index, integer, join_lines, split_lines

LISTING = f"{UNKNOWN}archive\n"
_TAR = """c|create x|extract|get t|list r|append u|update A|concatenate d|diff|compare delete f|file= C|directory=
    T|files-from= X|exclude-from= exclude= exclude-vcs strip-components= O|to-stdout remove-files k|keep-old-files
    skip-old-files transform|xform= to-command= I|use-compress-program= checkpoint-action= g|listed-incremental>
    index-file> b|blocking-factor= H|format= owner= group= mode= mtime= N|newer= sort=
    one-top-level? P|absolute-names"""
_SUFFIXES = {"gz": ".gz", "pi": ".gz", "bz": ".bz2", "xz": ".xz", "zs": ".zst", "lz": ".lzma"}


def members(call: Invocation, archive: str) -> list[str] | None:
    """The files in a tar or zip archive, or None if it cannot be read."""
    text = call.text_from_line(archive)
    if text is None:
        call.read([archive])
        return _stored_names(call, call.overlay.read(call.real(archive)) or b"")
    if text.startswith(LISTING):
        return split_lines(text.removeprefix(LISTING))
    errors = "replace" if UNKNOWN in text[:9] else "surrogateescape"
    return _stored_names(call, text.encode(errors=errors))


def _stored_names(call: Invocation, data: bytes) -> list[str] | None:
    # These two take longer to load than all the rest of the analysis, and few commands unpack anything.
    import tarfile
    import zipfile

    try:
        if data.startswith(b"PK"):
            return [name for name in zipfile.ZipFile(io.BytesIO(data)).namelist() if not name.endswith("/")]
        names = []
        with tarfile.open(fileobj=io.BytesIO(data)) as archive:
            for member in archive:
                call.overlay.budget.spend(1 + member.size // 4096)
                if not member.isdir():
                    names.append(member.name)
        return names
    except Exhausted:
        raise
    except Exception:  # Each decompressor has errors of its own for a damaged file.
        return None


def extract(call: Invocation, names: list[str] | None, folder: str, keep_existing: bool = False) -> None:
    if names is None:
        call.unknown([folder], f"what {call.name} would unpack is not known")
        return
    for name in names:
        target = join(folder or ".", name.lstrip("/"))
        if not (keep_existing and call.kind(target, follow=False)):
            call.replace(target)


def _covers(patterns: list[str], name: str, anchored: bool = True) -> bool:
    """Whether a pattern names this member or a folder that it lies in."""
    parts = name.removeprefix("./").split("/")
    starts = [0] if anchored else range(len(parts))
    runs = ["/".join(parts[start:end]) for start in starts for end in range(start + 1, len(parts) + 1)]
    bare_patterns = [pattern.removeprefix("./").rstrip("/") or "*" for pattern in patterns]
    return any(matches(pattern, run) for pattern in bare_patterns for run in runs)


def gather(call: Invocation, folder: str, names: list[str], excluded: Callable[[str], bool]) -> list[str]:
    """The files that packing these names would take, relative to the folder."""
    found = []
    for name in names:
        if excluded(name):
            continue
        real = call.real(join(folder or ".", name), follow=False)
        if call.overlay.kind(real) == FOLDER:
            below = call.overlay.walk(real, lambda path, _: excluded(path), name.rstrip("/") + "/")
            found += [path for path, kind in below if kind != FOLDER]
        else:
            found.append(name)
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
    archive = options.get("f", "-")
    folder = "."
    for step in options.all("C"):
        folder = join(folder, step)
    names = list(options.operands)
    for listing in options.all("T"):
        names += split_lines(call.open(listing).text().replace("\0", "\n"))
    if options.has("I"):
        call.has_side_effects()
    if options.has("to-command", "checkpoint-action") or " " in options.get("I"):
        call.unreadable(" ".join(options.all("to-command", "checkpoint-action", "I")))

    if options.has("c", "r", "u", "A", "delete"):
        _pack(call, options, archive, folder, names)
    elif options.has("x") and not options.has("O", "to-command"):
        _unpack(call, options, archive, folder, names)
    elif options.has("t"):
        _list_members(call, archive)


def _list_members(call: Invocation, archive: str) -> None:
    call.predict(lambda: join_lines(members(call, archive) or [UNKNOWN], exact=False))


def _with_dashes(args: list[str]) -> list[str]:
    """The traditional `tar xzf FILE`, in which values follow in the order of their letters."""
    if not args or args[0].startswith("-"):
        return args
    letters, *rest = args
    spelled = []
    for letter in letters:
        spelled.append(f"-{letter}")
        if letter in "fCTXIbgHN" and rest:
            spelled.append(rest.pop(0))
    return spelled + rest


def _exclusions(call: Invocation, options: Options) -> list[str]:
    patterns = options.all("exclude")
    for listing in options.all("X"):
        patterns += split_lines(call.open(listing).text())
    if options.has("exclude-vcs"):
        patterns.append(".git")
    return patterns


def _pack(call: Invocation, options: Options, archive: str, folder: str, names: list[str]) -> None:
    exclusions = _exclusions(call, options)
    sources = [join(folder, name) for name in names]

    def packed() -> list[str]:
        return gather(call, folder, names, lambda path: _covers(exclusions, path, anchored=False))

    deliver(call, archive, packed)
    call.read_later(lambda: [join(folder, name) for name in packed()], sources)
    if options.has("remove-files"):
        call.read(sources, recursive=True)
        for source in sources:
            call.remove(source, recursive=True)


def _unpack(call: Invocation, options: Options, archive: str, folder: str, wanted: list[str]) -> None:
    names = members(call, archive)
    if names is None:
        call.hand(join(folder, name) for name in wanted)
    else:
        names = _unpacked(call, options, wanted, names)
    extract(call, names, join(folder, options.get("one-top-level")), options.has("k", "skip-old-files"))


def _unpacked(call: Invocation, options: Options, wanted: list[str], found: list[str]) -> list[str]:
    """The names under which the wanted members land."""
    exclusions = _exclusions(call, options)
    names = [name for name in found if _covers(wanted or ["*"], name, anchored=not options.has("no-anchored"))]
    names = [name for name in names if not _covers(exclusions, name, anchored=False)]
    for script in options.all("transform"):
        names = [substituted(call, script, name) or UNKNOWN for name in names]
    strip = integer(options.get("strip-components")) or 0
    return [name.split("/", strip)[-1] for name in names if name.count("/") >= strip]


@program("unzip")
def unzip(call: Invocation) -> None:
    excluded = call.args[first_index(call.args, lambda arg: arg == "-x") + 1 :]
    options = call.options("d= P=")
    skipped = set(excluded)
    archive, *wanted = [name for name in options.operands if name not in skipped] or [""]
    if options.has("Z") and options.has("1"):
        _list_members(call, archive)
    if options.has("l", "t", "p", "c", "v", "Z", "z") or not archive:
        return
    if not call.kind(archive):
        archive += ".zip"
    names = members(call, archive)
    if names is None:
        call.hand(join(options.get("d", "."), name) for name in wanted)
    else:
        fold = str.lower if options.has("C") else str
        patterns = [fold(pattern) for pattern in wanted or ["*"]]
        names = [name for name in names if _covers(patterns, fold(name)) and not _covers(excluded, name)]
        if options.has("j"):
            names = [basename(name) for name in names]
    extract(call, names, options.get("d"), keep_existing=options.has("n"))


@program("zip")
def zip_files(call: Invocation) -> None:
    cut = first_index(call.args, lambda arg: arg in ("-x", "--exclude"))
    excluded = call.args[cut + 1 :]
    call.args = call.args[:cut]
    options = call.options("m|move r|recurse-paths d|delete j|junk-paths b= n= t= P|password= O|out> -sf")
    if options.has("-sf"):
        return
    archive, *names = options.operands or ["-"]
    if archive != "-" and "." not in basename(archive):
        archive += ".zip"
    if options.has("@"):
        names += split_lines(call.stdin.text())

    def packed() -> list[str]:
        taken = [name for name in names if options.has("r") or not call.is_folder(name)]
        return gather(call, "", taken, lambda path: _covers(excluded, path))

    deliver(call, archive, packed)
    call.read_later(packed, names)
    if options.has("m"):
        for name in packed():
            call.remove(name)


@program("ditto")
def ditto(call: Invocation) -> None:
    """Of a folder it copies the content, and not the folder."""
    options = call.options("arch= bom= zlibCompressionLevel=")
    *sources, target = options.operands or ["-"]
    call.read(sources, recursive=True)
    for source in sources:
        if options.has("c"):
            call.write_output(target)
        elif options.has("x"):
            extract(call, members(call, source), target)
        elif not call.is_folder(source) and (len(sources) > 1 or call.is_folder(target)):
            copy_tree(call, call.real(source), f"{target}/{basename(source)}")
        else:
            copy_tree(call, call.real(source), target)


@program("cpio")
def cpio(call: Invocation) -> None:
    options = call.options("i|extract o|create p|pass-through t|list D|directory= F|file= H|format= O> I= R=")
    if options.has("p") and options.operands:
        files = [name for name in split_lines(call.stdin.text()) if not call.is_folder(name)]
        call.read(files)
        extract(call, files, options.operands[0])
    elif options.has("i") and not options.has("t"):
        call.unknown()
    elif options.has("o"):
        call.read_later(lambda: split_lines(call.stdin.text()))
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
    if options.has("c", "l", "t") or not options.operands:
        decompress_to_output(call)
        return
    unpacks = options.has("d") or "un" in call.name
    keeps = options.has("k") or ("zstd" in call.name and not options.has("rm"))
    suffix = options.get("S") or _SUFFIXES.get(call.name.replace("un", "")[:2], ".Z")
    names = options.operands
    if options.has("r"):
        names = gather(call, "", names, excluded=lambda _: False)
    call.read(names)
    for name in names:
        if call.is_folder(name):
            continue
        if not options.has("o"):
            target = name.removesuffix(suffix) if unpacks else name + suffix
            call.replace(target, MadeEntry(FILE, call.real(name)))
        if not keeps:
            call.remove(name)
