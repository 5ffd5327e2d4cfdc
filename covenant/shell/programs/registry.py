"""Which function models which program. A module is imported only when one of its programs is called."""

from __future__ import annotations

import sys

from covenant.shell.values import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

    from covenant.shell.invocation import Invocation

# Programs that need no code of their own are rows in `readers` and `tools`.
_MODELS = {
    "programs.builtins.alias": "alias",
    "programs.builtins.change_folder": "cd pushd popd",
    "programs.builtins.constant": ": true false",
    "programs.builtins.declare": "declare typeset local export readonly",
    "programs.builtins.detach": "disown bg",
    "programs.builtins.evaluate": "eval",
    "programs.builtins.getopts": "getopts",
    "programs.builtins.leave": "return exit",
    "programs.builtins.leave_loop": "break continue",
    "programs.builtins.let": "let",
    "programs.builtins.mapfile": "mapfile readarray",
    "programs.builtins.read": "read",
    "programs.builtins.set_options": "set",
    "programs.builtins.shift": "shift",
    "programs.builtins.shopt": "shopt",
    "programs.builtins.trap": "trap",
    "programs.builtins.unset": "unset",
    "programs.builtins.wait": "wait",
    "programs.conditions.test": "test [",
    "programs.printers.cat": "cat",
    "programs.printers.echo": "echo",
    "programs.printers.printf": "printf",
    "programs.printers.tee": "tee sponge",
    "programs.names.basename": "basename",
    "programs.names.dirname": "dirname",
    "programs.names.ls": "ls dir",
    "programs.names.mktemp": "mktemp",
    "programs.names.pwd": "pwd",
    "programs.names.realpath": "realpath readlink",
    "programs.names.seq": "seq",
    "programs.names.which": "which",
    "programs.files.attributes": "chmod chown chgrp chattr chcon chflags setfacl setfattr",
    "programs.files.dd": "dd",
    "programs.files.make_folder": "mkdir",
    "programs.files.overwrite": "touch truncate fallocate mkfifo mknod",
    "programs.files.remove": "rm unlink shred trash trash-put rimraf",
    "programs.files.remove_folder": "rmdir",
    "programs.files.split": "split csplit",
    "programs.copies.copy": "cp",
    "programs.copies.install": "install",
    "programs.copies.link": "ln link",
    "programs.copies.move": "mv",
    "programs.copies.rename": "rename rename.ul prename file-rename",
    "programs.rsync.rsync": "rsync",
    "programs.rsync.scp": "scp",
    "programs.filters.comm": "comm",
    "programs.filters.cut": "cut",
    "programs.filters.ends": "head tail",
    "programs.filters.mirror": "rev",
    "programs.filters.rearrange": "paste join nl column fold fmt",
    "programs.filters.reverse": "tac",
    "programs.filters.sort": "sort",
    "programs.filters.translate": "tr",
    "programs.filters.uniq": "uniq",
    "programs.search.grep": "grep egrep fgrep",
    "programs.search.ripgrep": "rg",
    "programs.fd.fd": "fd fdfind",
    "programs.find.find": "find",
    "programs.sed.sed": "sed gsed",
    "programs.awk.awk": "awk gawk mawk nawk",
    "programs.jq.jq": "jq gojq jaq",
    "programs.editors.edit": "ed ex vi vim nvim view",
    "programs.patches.apply_patch": "apply_patch applypatch",
    "programs.patches.patch": "patch",
    "programs.archives.compress": "gzip gunzip bzip2 bunzip2 xz unxz zstd unzstd lzma unlzma pigz compress",
    "programs.archives.decompress_to_output": "zcat gzcat bzcat xzcat zstdcat",
    "programs.archives.cpio": "cpio",
    "programs.archives.tar": "tar gtar bsdtar",
    "programs.archives.unzip": "unzip",
    "programs.archives.zip_files": "zip",
    "programs.clients.curl": "curl",
    "programs.clients.sqlite": "sqlite3",
    "programs.clients.wget": "wget",
    "programs.shells.later": "at batch",
    "programs.shells.make": "make gmake",
    "programs.shells.shell": "sh bash dash zsh ksh ash",
    "programs.shells.source": "source .",
    "programs.shells.with_command_option": "su runuser script flock",
    "programs.wrappers.command": "command builtin",
    "programs.wrappers.env": "env",
    "programs.wrappers.parallel": "parallel",
    "programs.wrappers.wrap": """exec sudo doas nice ionice nohup setsid stdbuf time timeout gtimeout chrt taskset
        busybox unbuffer chronic caffeinate strace ltrace watch fakeroot xvfb-run npx bunx uvx dotenv env-cmd
        cross-env prlimit unshare nocache eatmydata""",
    "programs.wrappers.run_subcommand": "uv poetry pipenv pdm hatch pipx rye conda bundle npm pnpm yarn direnv mise",
    "programs.wrappers.xargs": "xargs",
    "git.command.git": "git",
    "inline.launchers.node": "node nodejs bun tsx ts-node",
    "inline.launchers.perl": "perl ruby",
    "inline.launchers.php": "php",
    "inline.launchers.python": "python pypy",
}
_BY_NAME = {name: model for model, names in _MODELS.items() for name in names.split()}
_INSTALLED = ("/usr/", "/bin/", "/sbin/", "/opt/", "/nix/", "/snap/")


def model_of(call: Invocation) -> Callable[[Invocation], None]:
    if call.name.startswith(("python", "pypy", "pip")) and call.name.rstrip("0123456789.") in ("python", "pypy", "pip"):
        call.name = call.name.rstrip("0123456789.")
    if UNKNOWN in call.name or ("/" in call.program and not _is_installed(call)):
        return load("programs.shells.execute_file")
    return load(_BY_NAME.get(call.name, "programs.readers.reader"))


def _is_installed(call: Invocation) -> bool:
    """Whether a path leads to the usual program of that name, and not to a script of the project."""
    folder = call.program.rpartition("/")[0] + "/"
    usual = folder.startswith(_INSTALLED) or folder.endswith(("env/bin/", "node_modules/.bin/", ".local/bin/"))
    return usual and ".." not in folder and not call.overlay.made(call.real(call.program, follow=False))


def load(model: str) -> Callable[[Invocation], None]:
    """The function with that dotted name under `covenant.shell`."""
    module, _, function = f"covenant.shell.{model}".rpartition(".")
    __import__(module)
    found: Callable[[Invocation], None] = getattr(sys.modules[module], function)
    return found
