"""Git commands that can lose uncommitted work, or change a file to what the checked-out commit does not hold."""

import os

from covenant.shell.git.repository import UNTRACKED, GitView
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.programs import copies
from covenant.shell.registry import git_command
from covenant.shell.values import UNKNOWN, split_lines

COMMIT = """m|message= F|file= C|reuse-message= c|reedit-message= t|template= author= date= cleanup= fixup= squash=
    trailer= a|all S|gpg-sign? u|untracked-files?"""
_FROM_FILE = " pathspec-from-file="


def pathspecs_of(call: Invocation, options: Options, operands: list[str]) -> list[str]:
    if not options.has("pathspec-from-file"):
        return operands
    listed = call.input(options.all("pathspec-from-file")).text()
    return operands + split_lines(listed.replace("\0", "\n"))


def overwrite(call: Invocation, paths: list[str], revision: str | None = None) -> None:
    """Give these files the content that they have in a revision, in the index for an empty one, or in some other."""
    repository = GitView(call)
    for path in paths:
        blob = ""
        if revision is not None and not repository.history:
            blob = f"{revision}:{path.removeprefix(repository.root + '/')}"
        call.replace(path, copy_of=blob)


@git_command("add stage")
def add(call: Invocation) -> None:
    options = call.options("u|update n|dry-run chmod=")
    if options.has("n"):
        return
    event = "add-tracked" if options.has("u") else "add"
    GitView(call).remember(event, options.operands or [":/"])


@git_command("commit")
def commit(call: Invocation) -> None:
    options = call.options(COMMIT)
    call.read(options.all("F"))
    repository = GitView(call)
    if options.operands or options.has("dry-run"):
        repository.remember()
    elif options.has("a"):
        repository.remember("commit-all")
    else:
        repository.remember("commit")


@git_command("checkout switch")
def checkout(call: Invocation) -> None:
    options = call.options("b|B|c|C|orphan|create|force-create= f|force|discard-changes conflict=" + _FROM_FILE)
    repository = GitView(call)
    count = _revisions(call, repository, options)
    revision = "".join(options.operands[:count])
    pathspecs = pathspecs_of(call, options, options.operands[count:])
    if pathspecs:
        _restore(call, repository, revision, pathspecs, deletes=options.has("no-overlay"))
    elif options.has("f", "p", "patch"):
        overwrite(call, repository.modified([":/"]), revision or "HEAD")
    if pathspecs or (options.has("b") and not revision):
        repository.remember()
    else:
        repository.remember("move")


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
    source = options.get("s")
    if options.has("S"):
        source = source or "HEAD"
    if options.has("W") or not options.has("S"):
        _restore(call, repository, source, pathspecs_of(call, options, options.operands), deletes=True)
    if options.has("S"):
        repository.remember("unstage")
    else:
        repository.remember()


def _restore(call: Invocation, repository: GitView, revision: str, pathspecs: list[str], deletes: bool) -> None:
    """From the index if there is no revision. Unless it `deletes`, files that the revision lacks are left alone."""
    if not pathspecs:
        return
    if not revision:
        overwrite(call, repository.modified(pathspecs, staged_too=False), revision)
        return
    paths = repository.differing(revision, pathspecs)
    if not deletes and (commit := repository.commit(revision)):
        added_since = ["diff-tree", "-r", "-z", "--name-only", "--no-renames", "--diff-filter=A", commit, "HEAD"]
        spared = set(repository.paths(added_since, pathspecs))
        paths = [path for path in paths if path not in spared]
    overwrite(call, paths, revision)


@git_command("checkout-index")
def checkout_index(call: Invocation) -> None:
    options, repository = call.options("a|all f|force prefix="), GitView(call)
    pathspecs = options.operands or ["."]
    if options.has("prefix"):
        prefix = options.get("prefix")
        copied = repository.tracked(pathspecs)
        call.read(copied)
        overwrite(call, [prefix + os.path.relpath(path, repository.root) for path in copied])
    else:
        _restore(call, repository, "", pathspecs, deletes=False)
    repository.remember()


@git_command("reset read-tree")
def reset(call: Invocation) -> None:
    options = call.options("hard soft mixed merge keep" + _FROM_FILE)
    repository = GitView(call)
    target = "HEAD"
    if len(options.operands) == 1 and options.after_dashes is None:
        target = options.operands[0] or "HEAD"
    if options.has("hard") or (call.name == "git read-tree" and options.has("u")):
        overwrite(call, repository.modified([":/"]), "".join(options.operands[:1]) or "HEAD")
        repository.remember("move")
    elif target != "HEAD" and not options.has("keep", "merge") and not call.kind(target):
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
    if not options.has("n"):
        for source, target in copies.pairs(call, options):
            copies.move_tree(call, source, target)
    GitView(call).remember()


@git_command("clean")
def clean(call: Invocation) -> None:
    options = call.options("n|dry-run f|force e|exclude= i|interactive")
    if options.has("n"):
        return
    repository = GitView(call)
    flags = [f"-{name}" for name, _ in options.given if name in ("d", "x", "X", "f")]
    excluded = [f"--exclude={pattern}" for pattern in options.all("e")]
    output = repository.ask("clean", "--dry-run", *flags, *excluded, "--", *options.operands)
    if output is None:
        call.unknown(options.operands)
    lines = split_lines(output or "")
    names = [line.removeprefix("Would remove ") for line in lines if line.startswith("Would remove")]
    if repository.did("add"):
        letters = repository.status([], ignored=True)
        names = [name for name in names if name.endswith("/") or letters.get(call.real(name, False)) in UNTRACKED]
    for name in names:
        path = name.strip('"')
        call.remove(path.rstrip("/"), recursive=path.endswith("/"))
    repository.remember()
