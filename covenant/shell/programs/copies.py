"""Programs with sources and a destination."""

from covenant.shell.disk import FILE, FOLDER, LINK
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.overlay import MadeEntry, basename, join
from covenant.shell.programs.sed import substituted
from covenant.shell.registry import program
from covenant.shell.values import UNKNOWN, known

_MAX_LISTED = 2000  # Past this many writes, a folder that is new stands for all that is copied into it.
_COMMON = "t|target-directory= T|no-target-directory S|suffix= b backup? "


def pairs(call: Invocation, options: Options, into_linked_folder: bool = True) -> list[tuple[str, str]]:
    """Each source with the name that it gets."""
    sources = options.operands
    target = options.get("t")
    if not target:
        if len(sources) < 2:
            return []
        *sources, target = sources
        kind = call.kind(target, follow=into_linked_folder)
        is_folder = kind == FOLDER or target.endswith("/") or (len(sources) > 1 and kind != FILE)
        if options.has("T") or not is_folder:
            return [(source, target) for source in sources]
    if options.has("parents"):
        return [(source, f"{target}/{source}") for source in sources]
    return [(source, f"{target}/{basename(source)}") for source in sources]


def _wanted(call: Invocation, options: Options, target: str) -> bool:
    """Also makes the backup that was asked for."""
    exists = call.kind(target, follow=False)
    if exists and options.has("b", "backup"):
        backup = target + options.get("S", "~")
        call.rename(target, backup)
        call.replace(backup)
    return not (exists and exists != FOLDER and (options.has("n") or options.get("update") == "none"))


def copy_file(call: Invocation, source: str, target: str) -> None:
    if stream := call.descriptor(source):
        call.write(target, stream)
        return
    entry = call.overlay.copy_of(call.real(source))
    if entry.kind == FILE and entry.origin:
        call.write(target, copy_of=entry.origin)
        call.overlay.put(call.real(target), entry)
    else:
        call.write(target, entry.content)


def copy_tree(call: Invocation, source: str, target: str, keep_existing: bool = False) -> None:
    """Copy a file, a link or a folder with all that is in it."""
    real = call.real(source, follow=False)
    kind = call.overlay.kind(real)
    if kind == LINK:
        call.replace(target, call.overlay.copy_of(real))
    elif kind == FILE or call.kind(target) == FILE:
        copy_file(call, source, target)
    elif kind is None:
        call.replace(target)
    elif f"{call.real(target)}/".startswith(f"{real.rstrip('/')}/"):  # Into itself, which has no end to list.
        call.change(target, recursive=call.real(target) != real)
    else:
        _copy_folder(call, real, target, keep_existing)


def _copy_folder(call: Invocation, real: str, target: str, keep_existing: bool) -> None:
    if not call.kind(target):
        call.replace(target, MadeEntry(FOLDER))
        if len(call.shell.effects.writes) > _MAX_LISTED:
            call.change(target, recursive=True)
            return
    for name in call.overlay.entries(real):
        inside = f"{target}/{name}"
        if not (keep_existing and call.kind(inside, follow=False) in (FILE, LINK)):
            copy_tree(call, join(real, name), inside, keep_existing)


def move_tree(call: Invocation, source: str, target: str) -> None:
    call.rename(source, target)
    if call.kind(source, follow=False) == FOLDER:
        copy_tree(call, source, target)
    else:
        call.replace(target, call.overlay.copy_of(call.real(source, follow=False)))
    call.remove(source, recursive=True)


def make_link(call: Invocation, source: str, target: str, symbolic: bool) -> None:
    """A write through a hard link changes the source just as one through a symbolic link does."""
    if not symbolic:
        source = call.real(source)
        call.rename(source, target)
    call.replace(target, MadeEntry(LINK, source))


@program("cp")
def copy(call: Invocation) -> None:
    options = call.options(
        _COMMON + "r|R|recursive a|archive n|no-clobber l|link s|symbolic-link L|dereference P|no-dereference "
        "parents update? remove-destination"
    )
    recursive = options.has("r", "a")
    for source, target in pairs(call, options):
        is_folder = call.is_folder(source)
        if not _wanted(call, options, target) or (is_folder and not recursive):
            continue
        if options.has("l", "s") and not is_folder:
            make_link(call, source, target, symbolic=options.has("s"))
            continue
        call.read([source], recursive)
        if options.has("remove-destination") and not is_folder:
            call.replace(target)
        elif recursive or options.has("P", "d"):
            if options.has("L", "H"):
                source = call.real(source)
            copy_tree(call, source, target, keep_existing=options.has("n"))
        else:
            copy_file(call, source, target)


@program("mv")
def move(call: Invocation) -> None:
    options = call.options(_COMMON + "n|no-clobber update?")
    for source, target in pairs(call, options):
        if _wanted(call, options, target):
            move_tree(call, source, target)


@program("install")
def install(call: Invocation) -> None:
    options = call.options(_COMMON + "d|directory m|mode= o|owner= g|group=")
    if options.has("d"):
        for name in options.operands:
            if not call.kind(name) or options.has("m", "o", "g"):
                call.replace(name, MadeEntry(FOLDER))
        return
    for source, target in pairs(call, options):
        _wanted(call, options, target)
        call.read([source])
        if stream := call.descriptor(source):
            call.replace(target, MadeEntry(FILE, content=stream))
        else:
            call.replace(target, call.overlay.copy_of(call.real(source)))


@program("ln link")
def link(call: Invocation) -> None:
    options = call.options(_COMMON + "s|symbolic r|relative n|no-dereference")
    if len(options.operands) == 1 and not options.has("t"):
        options.operands.append(".")
    for source, target in pairs(call, options, into_linked_folder=not options.has("n")):
        if options.has("r"):
            source = call.real(source)
        make_link(call, source, target, options.has("s"))


@program("rename rename.ul prename file-rename")
def rename(call: Invocation) -> None:
    """Perl's `rename s/a/b/ FILES`, and util-linux's `rename a b FILES`."""
    options = call.options("n|no-act|nono|dry-run")
    if options.has("n") or len(options.operands) < 2:
        return
    rule, *names = options.operands
    if rule.startswith(("s/", "s|", "s#", "y/", "tr/", "$_")):
        script = rule.replace("$1", "\\1")
        new_names = [substituted(call, script, name) or UNKNOWN for name in names]
    else:
        replacement, *names = names
        new_names = [name.replace(rule, replacement, 1) for name in names]
    for name, new_name in zip(names, new_names, strict=True):
        if new_name != name or not known(name):
            move_tree(call, name, new_name)
