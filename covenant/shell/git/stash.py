"""`git stash`, which takes uncommitted work out of the work tree and puts it back."""

from __future__ import annotations

from covenant.shell.git.repository import GitView
from covenant.shell.git.worktree import overwrite, pathspecs_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from covenant.shell.invocation import Invocation
    from covenant.shell.options import Options


def stash(call: Invocation) -> None:
    options = call.options("m|message= u|include-untracked a|all k|keep-index S|staged pathspec-from-file=")
    named = bool(call.args) and not call.args[0].startswith("-")
    verb, *operands = options.operands if named else ["push", *options.operands]
    repository = GitView(call)
    name = (operands[verb == "branch" :] or ["0"])[0]
    name = f"stash@{{{name}}}" if name.isdigit() else name
    if verb == "show":
        _show(call, name)
    elif verb in ("push", "save"):
        _put_away(call, repository, options, pathspecs_of(call, options, operands) if verb == "push" else [])
    elif verb in ("pop", "apply", "branch"):
        _bring_back(call, repository, name)
    elif verb == "list":
        call.options("output>")
    else:
        repository.remember("unstash" if verb in ("drop", "clear") else "")


def _show(call: Invocation, name: str) -> None:
    from covenant.shell.git.listings import diff

    call.name, call.args = "git diff", [*(arg for arg in call.args if arg.startswith("--")), f"{name}^", name]
    diff(call)


def _put_away(call: Invocation, repository: GitView, options: Options, pathspecs: list[str]) -> None:
    writes = call.shell.effects.writes
    start, letters = len(writes), repository.status(pathspecs, ignored=options.has("a"))
    for path, code in letters.items():
        if code in ("??", "!!"):
            if options.has("u", "a"):
                call.remove(path.rstrip("/"), recursive=True)
        elif not (options.has("S") and code[0] == " ") and not (options.has("k") and code[1] == " "):
            call.replace(path)
    repository.stashed = writes[start:]
    repository.remember("stash" if repository.stashed else "")


def _bring_back(call: Invocation, repository: GitView, name: str) -> None:
    events = [(event, earlier) for event, earlier, _ in repository.history if event in ("stash", "unstash")]
    repository.remember("unstash")
    if name == "stash@{0}" and events and events[-1][0] == "stash":
        undone = set() if call.shell.doubt else set(events[-1][1].stashed)
        call.shell.effects.writes[:] = [write for write in call.shell.effects.writes if write not in undone]
    elif commit := repository.commit(name):
        overwrite(call, repository.between(f"{commit}^", commit, []))
        if untracked := repository.commit(f"{commit}^3"):
            overwrite(call, repository.paths(["ls-tree", "-rz", "--name-only", "--full-tree", untracked], []))
    else:
        call.unknown([], f"what {name} holds is not known")
