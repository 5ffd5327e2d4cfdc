"""Programs that create, change or remove the files that they are given."""

from covenant.shell.disk import FOLDER
from covenant.shell.invocation import Invocation
from covenant.shell.registry import program
from covenant.shell.values import UNKNOWN

_OVERWRITERS = {
    "touch": "d|date= r|reference= t= time= h|no-dereference",
    "truncate": "s|size= r|reference=",
    "fallocate": "l|length= o|offset=",
    "mkfifo": "m|mode=",
    "mknod": "m|mode=",
}


@program("rm unlink trash trash-put rimraf")
def remove(call: Invocation) -> None:
    options = call.options("r|R|recursive d|dir")
    recursive = options.has("r") or call.name.startswith(("trash", "rimraf"))
    for name in options.operands:
        if recursive or options.has("d") or call.kind(name, follow=False) != FOLDER:
            call.remove(name, recursive)


@program("shred")
def shred(call: Invocation) -> None:
    options = call.options("n|iterations= s|size= random-source= u|remove")
    for name in options.operands:
        call.write(name)
        if options.has("u") and call.kind(name, follow=False) != FOLDER:
            call.remove(name)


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
    names = options.operands
    if call.name == "mknod":  # The others describe the device.
        names = names[:1]
    for name in names:
        if call.name == "touch" and call.kind(name):
            call.change(name, follow=not options.has("h"))
        else:
            call.write(name)


@program("chmod chown chgrp chattr chcon chflags setfacl setfattr")
def attributes(call: Invocation) -> None:
    """The first operand is the mode or owner, unless an option gave it."""
    spec = "R|recursive h|no-dereference reference= from="
    takes_values = call.name in ("setfacl", "setfattr")
    if takes_values:
        spec += " m|modify= M= x|remove= X= set= n|name= v|value="
    options = call.options(spec)
    mode_as_option = call.name in ("chmod", "chattr") and options.has(*"rwxXstugoai")
    names = options.operands
    if not (takes_values or mode_as_option or options.has("reference")):
        names = names[1:]
    for name in names:
        call.change(name, recursive=options.has("R"), follow=not options.has("h"))


@program("dd")
def dd(call: Invocation) -> None:
    settings = {name: value for name, _, value in (arg.partition("=") for arg in call.args)}
    whole = settings.keys() <= {"if", "of", "status", "bs"}
    source = call.open(settings.get("if", "-"))
    if "of" in settings:
        call.write(settings["of"], source if whole else None)
    elif whole:
        call.print(source)


@program("split")
def split(call: Invocation) -> None:
    options = call.options("a|suffix-length= b|bytes= C|line-bytes= l|lines= n|number= t|separator= filter=")
    call.read(options.operands[:1])
    call.replace(options.operand(1, "x") + UNKNOWN)
    for code in options.all("filter"):
        call.run_script(code)


@program("csplit")
def split_at_patterns(call: Invocation) -> None:
    options = call.options("f|prefix= b|suffix-format= n|digits=")
    call.read(options.operands[:1])
    call.replace(options.get("f", "xx") + UNKNOWN)
