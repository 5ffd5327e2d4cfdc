"""Git commands that can lose uncommitted work, or change a file to what the checked-out commit does not hold."""

import os

from covenant.shell.git.repository import GitView
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.programs import copies
from covenant.shell.registry import git_command
from covenant.shell.values import UNKNOWN, split_lines

COMMIT = """m|message= F|file= C|reuse-message= c|reedit-message= t|template= author= date= cleanup= fixup= squash=
    trailer= a|all S|gpg-sign? u|untracked-files?"""
_FROM_FILE = " pathspec-from-file="


def pathspecs_of(call: Invocation, options: Options, operands: list[str]) -> list[str]:
    listed = call.input(options.all("pathspec-from-file")).text() if options.has("pathspec-from-file") else ""
    return operands + split_lines(listed.replace("\0", "\n"))


def overwrite(call: Invocation, paths: list[str]) -> None:
    for path in paths:
        call.replace(path)


@git_command("add stage")
def add(call: Invocation) -> None:
    options = call.options("u|update n|dry-run chmod=")
    if not options.has("n"):
        GitView(call).remember("add-tracked" if options.has("u") else "add", options.operands or [":/"])


@git_command("commit")
def commit(call: Invocation) -> None:
    options = call.options(COMMIT)
    partial = options.operands or options.has("dry-run")
    GitView(call).remember("" if partial else "commit-all" if options.has("a") else "commit")


@git_command("checkout switch")
def checkout(call: Invocation) -> None:
    options = call.options("b|B|c|C|orphan|create|force-create= f|force|discard-changes conflict=" + _FROM_FILE)
    repository = GitView(call)
    count = _revisions(call, repository, options)
    revision, pathspecs = options.operands[:count], pathspecs_of(call, options, options.operands[count:])
    if pathspecs:
        _restore(call, repository, "".join(revision), pathspecs, deletes=options.has("no-overlay"))
    elif options.has("f") or options.has("p", "patch"):
        overwrite(call, repository.modified([":/"]))
    repository.remember("" if pathspecs or (options.has("b") and not revision) else "move")


def _revisions(call: Invocation, repository: GitView, options: Options) -> int:
    """How many operands name a commit and not a path."""
    if options.after_dashes is not None:
        return options.after_dashes
    if not options.operands or call.name == "git switch" or options.has("b"):
        return len(options.operands)
    first = options.operands[0]
    if call.kind(first, follow=False) or first.startswith(":") or any(char in first for char in "*?["):
        return int(repository.commit(first) is not None and not first.startswith(":"))
    return int(UNKNOWN in first or not repository.ask("ls-files", "--", first))


@git_command("restore")
def restore(call: Invocation) -> None:
    options = call.options("s|source= S|staged W|worktree conflict=" + _FROM_FILE)
    repository = GitView(call)
    if options.has("W") or not options.has("S"):
        source = options.get("s") or ("HEAD" if options.has("S") else "")
        _restore(call, repository, source, pathspecs_of(call, options, options.operands), deletes=True)
    repository.remember("unstage" if options.has("S") else "")


def _restore(call: Invocation, repository: GitView, revision: str, pathspecs: list[str], deletes: bool) -> None:
    if not pathspecs:
        return
    if not revision:
        overwrite(call, repository.modified(pathspecs, staged_too=False))
        return
    paths = repository.differing(revision, pathspecs)
    commit = None if deletes else repository.commit(revision)
    absent = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", commit or "", "HEAD"]
    spared = set(repository.paths(absent, pathspecs) if commit else ())
    overwrite(call, [path for path in paths if path not in spared])


@git_command("checkout-index")
def checkout_index(call: Invocation) -> None:
    options, repository = call.options("a|all f|force prefix="), GitView(call)
    pathspecs = options.operands or ["."]
    if options.has("prefix"):
        prefix = options.get("prefix")
        overwrite(call, [prefix + os.path.relpath(path, repository.root) for path in repository.tracked(pathspecs)])
    else:
        _restore(call, repository, "", pathspecs, deletes=False)
    repository.remember()


@git_command("reset read-tree")
def reset(call: Invocation) -> None:
    options, repository = call.options("hard soft mixed merge keep" + _FROM_FILE), GitView(call)
    target = options.operands[0] if len(options.operands) == 1 and options.after_dashes is None else ""
    if options.has("hard") or (call.name == "git read-tree" and options.has("u")):
        overwrite(call, repository.modified([":/"]))
        repository.remember("move")
    elif target and target != "HEAD" and not options.has("keep", "merge") and not call.kind(target):
        repository.remember("rewind", [target])
    else:
        repository.remember("unstage")


@git_command("rm")
def remove(call: Invocation) -> None:
    options, repository = call.options("n|dry-run cached" + _FROM_FILE), GitView(call)
    pathspecs = pathspecs_of(call, options, options.operands)
    if pathspecs and not options.has("n", "cached"):
        staged = [path for path, code in repository.status(pathspecs).items() if code[0] == "A"]
        for path in dict.fromkeys(repository.tracked(pathspecs) + staged):
            call.remove(path)
    repository.remember()


@git_command("mv")
def move(call: Invocation) -> None:
    options = call.options("n|dry-run")
    for source, target in () if options.has("n") else copies.pairs(call, options):
        copies.move_tree(call, source, target)
    GitView(call).remember()


@git_command("clean")
def clean(call: Invocation) -> None:
    options, repository = call.options("n|dry-run f|force e|exclude= i|interactive"), GitView(call)
    if options.has("n"):
        return
    flags = [f"-{name}" for name, _ in options.given if name in ("d", "x", "X", "f")]
    excluded = [f"--exclude={pattern}" for pattern in options.all("e")]
    output = repository.ask("clean", "--dry-run", *flags, *excluded, "--", *options.operands)
    if output is None:
        call.unknown(options.operands)
    names = [
        line.removeprefix("Would remove ") for line in split_lines(output or "") if line.startswith("Would remove")
    ]
    untracked = repository.status([], ignored=True) if repository.did("add") else None
    for name in names:
        if untracked is None or name.endswith("/") or untracked.get(call.real(name, follow=False)) in ("??", "!!"):
            call.remove(name.strip('"').rstrip("/"), recursive=True)
    repository.remember()
