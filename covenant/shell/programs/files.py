"""Programs that create, change or remove the files that they are given."""

from covenant.shell.disk import FILE, FOLDER
from covenant.shell.invocation import Invocation
from covenant.shell.overlay import MadeEntry
from covenant.shell.registry import program
from covenant.shell.values import UNKNOWN

_OVERWRITERS = {
    "touch": "d|date= r|reference= t= time= h|no-dereference",
    "truncate": "s|size= r|reference=",
    "fallocate": "l|length= o|offset=",
    "mkfifo": "m|mode=",
    "mknod": "m|mode=",
}


@program("rm unlink shred trash trash-put rimraf")
def remove(call: Invocation) -> None:
    shreds = call.name == "shred"
    options = call.options("n|iterations= s|size= random-source= u|remove" if shreds else "r|R|recursive d|dir")
    recursive = options.has("r") or call.name.startswith(("trash", "rimraf"))
    for name in options.operands:
        if shreds:
            call.write(name)
        if shreds and not options.has("u"):
            continue
        if recursive or options.has("d") or call.kind(name, follow=False) != FOLDER:
            call.remove(name, recursive)


@program("rmdir")
def remove_folder(call: Invocation) -> None:
    """Only an empty folder can go, so nothing below it is touched."""
    for name in call.options().operands:
        emptied_earlier = not call.shell.effects.read_only
        if not call.overlay.entries(call.real(name)):
            call.remove(name)
        elif emptied_earlier:
            call.change(name, follow=False)


@program("mkdir")
def make_folder(call: Invocation) -> None:
    for name in call.options("m|mode=").operands:
        call.make_folder(name)


@program("touch truncate fallocate mkfifo mknod")
def overwrite(call: Invocation) -> None:
    options = call.options(_OVERWRITERS[call.name])
    for name in options.operands[: 1 if call.name == "mknod" else None]:
        if call.name == "touch" and call.kind(name):
            call.change(name, follow=not options.has("h"))
        else:
            call.write(name)


@program("chmod chown chgrp chattr chcon chflags setfacl setfattr")
def attributes(call: Invocation) -> None:
    """The first operand is the mode or owner, unless an option gave it."""
    takes_values = call.name in ("setfacl", "setfattr")
    spec = "m|modify= M= x|remove= X= set= n|name= v|value=" if takes_values else ""
    options = call.options(f"R|recursive h|no-dereference reference= from= {spec}")
    as_option = call.name in ("chmod", "chattr") and any(name in tuple("rwxXstugoai") for name, _ in options.given)
    for name in options.operands[not (takes_values or as_option or options.has("reference")) :]:
        call.change(name, options.has("R"), follow=not options.has("h"))


@program("dd")
def dd(call: Invocation) -> None:
    settings = {name: value for name, _, value in (arg.partition("=") for arg in call.args)}
    whole = settings.keys() <= {"if", "of", "status", "bs"}
    source = call.open(settings.get("if", "-"))
    if "of" in settings:
        call.write(settings["of"], source if whole else None)
    elif whole:
        call.print(source)


@program("split csplit")
def split(call: Invocation) -> None:
    if call.name == "csplit":
        prefix = call.options("f|prefix= b|suffix-format= n|digits=").get("f", "xx")
        call.replace(prefix + UNKNOWN, MadeEntry(FILE))
        return
    options = call.options("a|suffix-length= b|bytes= C|line-bytes= l|lines= n|number= t|separator= filter=")
    call.replace(f"{options.operands[1] if options.operands[1:] else 'x'}{UNKNOWN}", MadeEntry(FILE))
    for code in options.all("filter"):
        call.run_script(code)
