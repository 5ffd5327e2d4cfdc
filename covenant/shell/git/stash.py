"""`git stash`, which takes uncommitted work out of the work tree and puts it back."""

from covenant.shell.git.listings import diff
from covenant.shell.git.repository import UNTRACKED, GitView
from covenant.shell.git.worktree import overwrite, pathspecs_of
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.registry import git_command


@git_command("stash")
def stash(call: Invocation) -> None:
    options = call.options("m|message= u|include-untracked a|all k|keep-index S|staged pathspec-from-file=")
    verb, operands = "push", options.operands
    if call.args and not call.args[0].startswith("-"):
        verb, *operands = operands
    repository = GitView(call)
    if verb == "push":
        _put_away(call, repository, options, pathspecs_of(call, options, operands))
    elif verb == "save":
        _put_away(call, repository, options, [])
    elif verb in ("pop", "apply"):
        _bring_back(call, repository, _stash_name(operands))
    elif verb == "branch":
        _bring_back(call, repository, _stash_name(operands[1:]))
    elif verb == "show":
        _show(call, _stash_name(operands))
    elif verb == "list":
        call.options("output>")
    elif verb in ("drop", "clear"):
        repository.remember("unstash")
    else:
        repository.remember()


def _stash_name(operands: list[str]) -> str:
    name, *_ = operands or ["0"]
    if name.isdigit():
        return f"stash@{{{name}}}"
    return name


def _show(call: Invocation, name: str) -> None:
    flags = [arg for arg in call.args if arg.startswith("--")]
    call.name = "git diff"
    call.args = [*flags, f"{name}^", name]
    diff(call)


def _put_away(call: Invocation, repository: GitView, options: Options, pathspecs: list[str]) -> None:
    writes = call.shell.effects.writes
    start = len(writes)
    for path, code in repository.status(pathspecs, ignored=options.has("a")).items():
        stays = (options.has("S") and code[0] == " ") or (options.has("k") and code[1] == " ")
        if code in UNTRACKED:
            if options.has("u", "a"):
                call.remove(path.rstrip("/"), recursive=True)
        elif not stays:
            overwrite(call, [path], None if options.has("S", "k") else "HEAD")
    if len(writes) > start:
        repository.remember("stash", stashed=writes[start:])
    else:
        repository.remember()


def _bring_back(call: Invocation, repository: GitView, name: str) -> None:
    steps = [step for step in repository.history if step.event in ("stash", "unstash")]
    repository.remember("unstash")
    if name == "stash@{0}" and steps and steps[-1].event == "stash":
        if not call.shell.doubt:
            undone = set(steps[-1].stashed)
            writes = call.shell.effects.writes
            writes[:] = [write for write in writes if write not in undone]
    else:  # As with a merge, the check after the call tells whose work comes back.
        call.unknown([], f"what {name} brings back is not known")
