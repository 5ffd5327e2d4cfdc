"""`git`: its own options, and which model takes each subcommand."""

from __future__ import annotations

from covenant.shell.options import Options
from covenant.shell.programs.table import load
from covenant.shell.state import MAYBE
from covenant.shell.values import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.call import Call

GLOBAL_OPTIONS = "C= c= git-dir= work-tree= namespace= config-env= exec-path?"

_READS = """blame annotate cat-file check-attr check-ignore check-mailmap check-ref-format cherry count-objects describe
    for-each-ref help ls-remote merge-base name-rev range-diff rev-list shortlog show-branch show-ref var verify-commit
    verify-tag verify-pack version patch-id stripspace diff-files diff-index whatchanged"""
# These change the index, refs or objects, or bring the work tree from one commit to another.
_KEEPS_BOOKS = """merge pull cherry-pick revert fetch push gc prune repack pack-refs maintenance fsck notes update-ref
    symbolic-ref update-index write-tree commit-tree mktree mktag hash-object replace rerere merge-tree lfs"""
# With one of these first arguments, or none, they only list.
_LISTS = {
    "branch": "-a -r -v -vv -av -avv -l --all --list --show-current --contains --merged --no-merged --remotes",
    "tag": "-l -n --list --contains --points-at",
    "remote": "-v --verbose show get-url",
    "reflog": "show -n --all",
}
_MODELS = {
    "listings.diff": "diff diff-tree log show",
    "listings.grep": "grep",
    "listings.list_files": "ls-files ls-tree",
    "listings.rev_parse": "rev-parse",
    "listings.status": "status",
    "worktree.add": "add stage",
    "worktree.checkout": "checkout switch",
    "worktree.checkout_index": "checkout-index",
    "worktree.clean": "clean",
    "worktree.commit": "commit",
    "worktree.move": "mv",
    "worktree.remove": "rm",
    "worktree.reset": "reset read-tree",
    "worktree.restore": "restore",
    "stash.stash": "stash",
    "outputs.apply": "apply am",
    "outputs.archive": "archive",
    "outputs.config": "config",
    "outputs.create": "init clone worktree bundle format-patch merge-file",
    "outputs.run_commands": "rebase bisect submodule",
}
_BY_NAME = {name: model for model, names in _MODELS.items() for name in names.split()}
_HARMLESS_SETTINGS = ("color.", "user.", "core.quotepath", "advice.", "log.", "safe.")


def git(call: Call) -> None:
    options = call.options(GLOBAL_OPTIONS, stop_at_operand=True)
    name, *call.args = options.operands or ["help"]
    call.name, call.state.status = f"git {name}", MAYBE
    for folder in options.all("C") + options.all("work-tree"):
        call.cwd = call.real(folder)
    call.shell.effects.side_effects |= not all(each.lower().startswith(_HARMLESS_SETTINGS) for each in options.all("c"))
    if not _run_alias(call, name, options) and call.args[:1] not in (["--help"], ["-h"]):
        _dispatch(call, name)


def _run_alias(call: Call, name: str, options: Options) -> bool:
    text = next((each.partition("=")[2] for each in options.all("c") if each.startswith(f"alias.{name}=")), "")
    if text.startswith("!"):
        call.run_script(f'{text[1:]} "$@"', ["git", *call.args])
    elif text:
        call.run(["git", *text.split(), *call.args])
    return bool(text)


def _dispatch(call: Call, name: str) -> None:
    if name in _BY_NAME:
        load(f"git.{_BY_NAME[name]}")(call)
    elif name in _READS.split():
        call.options("output>")
    elif name in _LISTS:
        listing = not call.args or call.args[0] in _LISTS[name].split()
        call.shell.effects.side_effects |= not listing or any(arg in ("-d", "-D", "-m", "-f") for arg in call.args)
    elif name in _KEEPS_BOOKS.split():
        from covenant.shell.git.repository import Repository

        Repository(call).remember("move" if name in ("merge", "pull", "cherry-pick", "revert") else "")
    else:
        call.unknown(why="a git command is not known" if UNKNOWN in name else "")
