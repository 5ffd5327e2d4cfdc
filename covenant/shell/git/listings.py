"""Git commands that only read. What they print is worked out when another command takes it for paths or a patch."""

import functools
import itertools
import os
import re
from collections.abc import Callable

from covenant.shell.git.repository import GitView
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.programs.search import GREP, TextSearch
from covenant.shell.registry import git_command
from covenant.shell.values import UNKNOWN, first_index, join_lines, line_end

DIFF = """output> cached|staged name-only name-status diff-filter= S= G= O= n|max-count= grep= author= relative?
    ext-diff no-prefix"""
_BLOB = re.compile(r"[\w/@^~{}.]*:(?!\.\.?/)\S+")  # `REVISION:PATH`, with a path from the top.
_PLACES = ("--show-toplevel", "--git-dir", "--absolute-git-dir", "--git-common-dir", "--show-prefix", "--show-cdup")
_MAY_SWITCH = {f"git {name}" for name in "checkout switch branch rebase stash symbolic-ref init clone worktree".split()}
_SAMPLED_FILES = 200  # Of a folder, so that a diff of a large one costs no more.
_FILE_FLAGS = "c|cached m|modified o|others d|deleted i|ignored exclude-standard directory full-name z"


def _predict(call: Invocation, produce: Callable[[GitView], str | None]) -> None:
    def output() -> str:
        text = produce(GitView(call))
        if text is None:
            return UNKNOWN
        return text

    call.predict(output)


@git_command("rev-parse")
def rev_parse(call: Invocation) -> None:
    args = [arg for arg in call.args if arg != "--path-format=absolute"]
    if (len(args) == 1 and args[0] in _PLACES) or (len(args) == 2 and args[0] == "--git-path"):
        _predict(call, lambda repository: repository.ask("rev-parse", *call.args))
    elif args == ["--abbrev-ref", "HEAD"]:
        print_branch(call)


def print_branch(call: Invocation) -> None:
    """For a command that names the current branch, which is known unless the line may have switched it."""
    earlier = call.shell.effects.commands[:-1]
    may_have_moved = any(run.name in _MAY_SWITCH and "--show-current" not in run.args for run in earlier)
    if not (may_have_moved or call.shell.effects.unknown):
        _predict(call, lambda repository: repository.ask(call.name.removeprefix("git "), *call.args))


@git_command("ls-tree")
def list_tree(call: Invocation) -> None:
    options = call.options()
    flags = [f"-{name}" for name, _ in options.given if name in ("r", "d", "z")]
    query = ["ls-tree", "--name-only", *flags, "--end-of-options", *options.operands]
    _predict(call, lambda repository: repository.ask(*query))


@git_command("ls-files")
def list_files(call: Invocation) -> None:
    options = call.options(f"{_FILE_FLAGS} x|exclude=")
    query = ["ls-files"]
    query += [f"-{letter}" for letter in "cmodiz" if options.has(letter)]
    query += [f"--{name}" for name in ("exclude-standard", "directory", "full-name") if options.has(name)]
    query += [f"--exclude={pattern}" for pattern in options.all("x")]
    _predict(call, lambda repository: repository.ask(*query, "--", *options.operands))


@git_command("status")
def status(call: Invocation) -> None:
    def lines(repository: GitView) -> str:
        options = call.options("s|short porcelain? u|untracked-files?")
        base = repository.root if options.has("porcelain") else repository.cwd
        found = repository.status(options.operands).items()
        return join_lines((f"{code} {os.path.relpath(path, base)}" for path, code in found), exact=False)

    _predict(call, lines)


@git_command("grep")
def grep(call: Invocation) -> None:
    options = call.options(f"{GREP} O|open-files-in-pager? untracked no-index")
    search = TextSearch(call, options, extended=options.has("E", "P"))
    if options.has("O"):
        call.unknown()
    separator = line_end(nul=options.has("z", "Z"))
    options.given = [option for option in options.given if option[0] != "z"]  # It means something else to `grep`.

    def files() -> list[str]:
        repository = GitView(call)
        query = ["ls-files", "-z", "--full-name"]
        if options.has("untracked", "no-index"):
            query += ["-co", "--exclude-standard"]
        return [os.path.relpath(path, repository.cwd) for path in repository.paths(query, search.paths)]

    call.read_later(files, shows=search.shows)
    call.predict(lambda: search.output(files(), named=True, separator=separator))


@git_command("diff diff-tree log show")
def diff(call: Invocation) -> None:
    options = call.options(DIFF)
    if options.has("ext-diff"):
        call.has_side_effects()
    call.shell.put_off.append(lambda: _read_shown_files(call, options))
    output = call.state.descriptors["1"]
    is_whole_output = output.is_empty()
    _predict(call, lambda repository: _changes(call, repository, options))
    if call.name == "git show" and is_whole_output and _BLOB.fullmatch(" ".join(call.args)):
        output.copy_of = call.args[0]


def _read_shown_files(call: Invocation, options: Options) -> None:
    """The files that are named to have their content shown, and those that differ in a folder that is."""
    only_lists = options.has("name-only", "name-status", "stat", "numstat", "shortstat", "quiet", "no-patch", "s")
    shows_patch = options.has("p", "u", "patch") or not (only_lists or call.name == "git log")
    if not shows_patch:
        return
    repository = GitView(call)
    call.read(map(repository.file_named, options.operands))
    revisions, pathspecs = _revisions_and_pathspecs(call, options)
    changed = functools.cache(lambda: set(_changed(call, repository, options, revisions, pathspecs)))
    for folder in filter(call.is_folder, set(pathspecs) - {"."}):
        below = itertools.islice(call.overlay.walk(call.real(folder)), _SAMPLED_FILES)
        call.read((f"{folder}/{path}" for path, _ in below), shows=lambda real: real in changed())


def _revisions_and_pathspecs(call: Invocation, options: Options) -> tuple[list[str], list[str]]:
    count = options.after_dashes
    if count is None:
        count = first_index(options.operands, lambda name: call.kind(name) or "*" in name)
    return options.operands[:count], options.operands[count:]


def _changes(call: Invocation, repository: GitView, options: Options) -> str | None:
    revisions, pathspecs = _revisions_and_pathspecs(call, options)
    if call.name == "git show" and revisions and ":" in revisions[0]:
        return repository.ask("cat-file", "blob", "--end-of-options", revisions[0])

    paths = _changed(call, repository, options, revisions, pathspecs)
    names = [os.path.relpath(path, repository.root) for path in paths]
    if options.has("name-status"):
        names = [f"M\t{name}" for name in names]
    if options.has("name-only", "name-status"):
        return join_lines(names, line_end(nul=options.has("z")), exact=options.only("name-only cached z"))
    old, new = ("", "") if options.has("no-prefix") else ("a/", "b/")
    return "".join(f"--- {old}{name}\n+++ {new}{name}\n@@ {UNKNOWN}\n" for name in names)


def _changed(
    call: Invocation, repository: GitView, options: Options, revisions: list[str], pathspecs: list[str]
) -> list[str]:
    flags = ["-z", "--name-only", "--no-renames", "--no-ext-diff"]
    flags += [f"--diff-filter={letters}" for letters in options.all("diff-filter")]
    compares = call.name == "git diff" or (call.name == "git diff-tree" and len(revisions) == 2)
    if not compares:
        walk = "--no-walk"
        if call.name == "git log":
            counts = options.all("n") + [name for name, _ in options.given if name.isdigit()]
            walk = f"--max-count={next(iter(counts), 1000)}"
        query = ["log", "--format=", "--no-show-signature", "-m", walk, *flags, "--end-of-options", *revisions]
        return list(dict.fromkeys(repository.paths(query, pathspecs)))
    if len(revisions) > 1 or ".." in "".join(revisions):
        return repository.paths(["diff", *flags, "--end-of-options", *revisions], pathspecs)
    if revisions:
        return repository.differing(revisions[0], pathspecs)
    column = 0 if options.has("cached") else 1
    return [path for path, code in repository.status(pathspecs).items() if code[column] not in " ?"]


@git_command("blame annotate cat-file")
def show_content(call: Invocation) -> None:
    options = call.options("output> L=")
    if call.name != "git cat-file" or not options.has("e", "t", "s"):
        call.read_later(lambda: [GitView(call).file_named(operand) for operand in options.operands])
