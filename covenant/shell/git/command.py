"""`git`: its own options, and which model takes each subcommand."""

from covenant.shell.git.listings import print_branch
from covenant.shell.git.repository import GitView
from covenant.shell.invocation import Invocation
from covenant.shell.registry import GIT_COMMANDS, git_command, program
from covenant.shell.state import MAYBE
from covenant.shell.values import UNKNOWN

GLOBAL_OPTIONS = "C= c= git-dir= work-tree= namespace= config-env= exec-path?"

_READS = """check-attr check-ignore check-mailmap check-ref-format cherry count-objects describe
    for-each-ref help merge-base name-rev range-diff rev-list shortlog show-branch show-ref var verify-commit
    verify-tag verify-pack version patch-id stripspace diff-files diff-index whatchanged"""
# These change the index, refs or objects, and leave the work tree alone.
_KEEPS_BOOKS = """fetch push gc prune repack pack-refs maintenance fsck notes update-ref symbolic-ref update-index
    write-tree commit-tree mktree mktag replace rerere merge-tree lfs ls-remote"""
# With no other options than these they only list, provided that any operand is claimed by a word of the second kind.
_LISTS = {
    "branch": ("-a -r -v -vv -av -avv --all --remotes --show-current --sort --format", "-l --list --contains --merged"),
    "tag": ("--sort --format", "-l -n --list --contains --points-at"),
    "remote": ("-v --verbose", "get-url"),
    "reflog": ("--all --oneline --date", "show -n"),
}
_HARMLESS_SETTINGS = ("color.", "user.", "core.quotepath", "advice.", "log.", "safe.")


@program("git")
def git(call: Invocation) -> None:
    options = call.options(GLOBAL_OPTIONS, stop_at_operand=True)
    name, *call.args = options.operands or ["help"]
    call.name = f"git {name}"
    call.state.status = MAYBE
    for folder in options.all("C") + options.all("work-tree"):
        call.cwd = call.real(folder)
    call.list_as_subcommand()
    settings = options.all("c")
    harmless = all(each.lower().startswith(_HARMLESS_SETTINGS) for each in settings)
    if not harmless or options.has("config-env", "exec-path"):
        call.has_side_effects()
    if call.args[:1] in (["--help"], ["-h"]):
        return
    if name in GIT_COMMANDS:
        GIT_COMMANDS[name](call)
    else:
        _run_alias(call, name, settings)


@git_command(_READS)
def inspect(call: Invocation) -> None:
    call.options("output>")


@git_command(_KEEPS_BOOKS)
def keep_books(call: Invocation) -> None:
    GitView(call).remember()


@git_command("hash-object")
def hash_object(call: Invocation) -> None:
    options = call.options("t= path=")
    if options.has("w"):  # `git cat-file` would then show it by its hash.
        call.read(options.operands)
    keep_books(call)


@git_command("merge pull cherry-pick revert")
def move_to_commit(call: Invocation) -> None:
    GitView(call).remember("move")


@git_command(" ".join(_LISTS))
def list_or_change(call: Invocation) -> None:
    if not _only_lists(call.args, *_LISTS[call.name.removeprefix("git ")]):
        call.has_side_effects()
    elif call.args == ["--show-current"]:
        print_branch(call)


def _only_lists(args: list[str], flags: str, claiming: str) -> bool:
    others = [word for word in (arg.partition("=")[0] for arg in args) if word not in flags.split()]
    claimed = not others or others[0] in claiming.split()
    return claimed and not any(word.startswith(("-", UNKNOWN)) for word in others[1:])


def _run_alias(call: Invocation, name: str, settings: list[str]) -> None:
    """An alias never hides a command of git's own. One that starts with `!` runs at the top of the work tree."""
    repository = GitView(call)
    defined = dict(call.shell.git_aliases)
    for setting in settings:
        key, _, value = setting.partition("=")
        defined[key] = value
    key = f"alias.{name}"
    text = (defined.get(key) or repository.ask("config", "--get", key) or "").strip()
    if text.startswith("!"):
        top = "" if UNKNOWN in repository.root else repository.root
        call.run_script(f'{text[1:]} "$@"', ["git", *call.args], top)
    elif text and text.split()[0] != name:
        call.run_script(f'git {text} "$@"', ["git", *call.args])
    elif UNKNOWN in name:
        call.unknown(why="a git command is not known")
    else:
        call.unknown()
