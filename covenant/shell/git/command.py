"""`git`: its own options, and which model takes each subcommand."""

from __future__ import annotations

from covenant.shell.programs.registry import load
from covenant.shell.state import MAYBE
from covenant.shell.values import UNKNOWN

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.invocation import Invocation

GLOBAL_OPTIONS = "C= c= git-dir= work-tree= namespace= config-env= exec-path?"

_READS = """blame annotate cat-file check-attr check-ignore check-mailmap check-ref-format cherry count-objects describe
    for-each-ref help merge-base name-rev range-diff rev-list shortlog show-branch show-ref var verify-commit
    verify-tag verify-pack version patch-id stripspace diff-files diff-index whatchanged"""
# These change the index, refs or objects, or bring the work tree from one commit to another.
_KEEPS_BOOKS = """merge pull cherry-pick revert fetch push gc prune repack pack-refs maintenance fsck notes update-ref
    symbolic-ref update-index write-tree commit-tree mktree mktag hash-object replace rerere merge-tree lfs ls-remote"""
# With no other options than these they only list, provided that any operand is claimed by a word of the second kind.
_LISTS = {
    "branch": ("-a -r -v -vv -av -avv --all --remotes --show-current --sort --format", "-l --list --contains --merged"),
    "tag": ("--sort --format", "-l -n --list --contains --points-at"),
    "remote": ("-v --verbose", "get-url"),
    "reflog": ("--all --oneline --date", "show -n"),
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


def git(call: Invocation) -> None:
    options = call.options(GLOBAL_OPTIONS, stop_at_operand=True)
    name, *call.args = options.operands or ["help"]
    call.name, call.state.status = f"git {name}", MAYBE
    for folder in options.all("C") + options.all("work-tree"):
        call.cwd = call.real(folder)
    call.shell.effects.side_effects |= not all(each.lower().startswith(_HARMLESS_SETTINGS) for each in options.all("c"))
    call.shell.effects.side_effects |= options.has("config-env", "exec-path")
    if call.args[:1] not in (["--help"], ["-h"]):
        _dispatch(call, name, options.all("c"))


def _dispatch(call: Invocation, name: str, settings: list[str]) -> None:
    if name in _BY_NAME:
        load(f"git.{_BY_NAME[name]}")(call)
    elif name in _READS.split():
        call.options("output>")
    elif name in _LISTS:
        call.shell.effects.side_effects |= not _only_lists(call.args, *_LISTS[name])
    elif name in _KEEPS_BOOKS.split():
        from covenant.shell.git.repository import GitView

        GitView(call).remember("move" if name in ("merge", "pull", "cherry-pick", "revert") else "")
    else:
        _run_alias(call, name, settings)


def _only_lists(args: list[str], flags: str, claiming: str) -> bool:
    others = [word for word in (arg.partition("=")[0] for arg in args) if word not in flags.split()]
    claimed = not others or others[0] in claiming.split()
    return claimed and not any(word.startswith(("-", UNKNOWN)) for word in others[1:])


def _run_alias(call: Invocation, name: str, settings: list[str]) -> None:
    """An alias never hides a command of git's own. One that starts with `!` runs at the top of the work tree."""
    from covenant.shell.git.repository import GitView

    repository, key = GitView(call), f"alias.{name}"
    defined = call.shell.git_aliases | {each.partition("=")[0]: each.partition("=")[2] for each in settings}
    text = (defined.get(key) or repository.ask("config", "--get", key) or "").strip()
    if text.startswith("!"):
        top = "" if UNKNOWN in repository.root else repository.root
        call.run_script(f'{text[1:]} "$@"', ["git", *call.args], top)
    elif text and text.split()[0] != name:
        call.run_script(f'git {text} "$@"', ["git", *call.args])
    else:
        call.unknown(why="a git command is not known" if UNKNOWN in name else "")
