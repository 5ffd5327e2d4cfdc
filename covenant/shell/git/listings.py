"""Git commands that only read. What they print is worked out when another command takes it for paths or a patch."""

import os
from collections.abc import Callable

from covenant.shell.git.repository import GitView
from covenant.shell.invocation import Invocation
from covenant.shell.options import Options
from covenant.shell.programs.search import GREP, Search
from covenant.shell.registry import git_command
from covenant.shell.values import UNKNOWN, join_lines, line_end

DIFF = """output> cached|staged name-only name-status diff-filter= S= G= O= n|max-count= grep= author= relative?
    ext-diff no-prefix"""
_PLACES = ("--show-toplevel", "--git-dir", "--absolute-git-dir", "--git-common-dir", "--show-prefix", "--show-cdup")
_FILE_FLAGS = "c|cached m|modified o|others d|deleted i|ignored exclude-standard directory full-name z"


def _predict(call: Invocation, produce: Callable[[GitView], str | None]) -> None:
    def output() -> str:
        text = produce(GitView(call))
        return UNKNOWN if text is None else text

    call.predict(output)


@git_command("rev-parse")
def rev_parse(call: Invocation) -> None:
    args = [arg for arg in call.args if arg != "--path-format=absolute"]
    if (len(args) == 1 and args[0] in _PLACES) or (len(args) == 2 and args[0] == "--git-path"):
        _predict(call, lambda repository: repository.ask("rev-parse", *call.args))


@git_command("ls-files ls-tree")
def list_files(call: Invocation) -> None:
    if call.name == "git ls-tree":
        options = call.options()
        flags = [f"-{name}" for name, _ in options.given if name in ("r", "d", "z")]
        query = ["ls-tree", "--name-only", *flags, "--end-of-options", *options.operands]
    else:
        options = call.options(f"{_FILE_FLAGS} x|exclude=")
        names = [row.partition("|")[0] for row in _FILE_FLAGS.split()]
        flags = [("-" if len(name) == 1 else "--") + name for name in names if options.has(name)]
        query = ["ls-files", *flags, *(f"--exclude={each}" for each in options.all("x")), "--", *options.operands]
    _predict(call, lambda repository: repository.ask(*query))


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
    search = Search(call, options, options.has("E", "P"))
    if options.has("O"):
        call.unknown()

    def output(repository: GitView) -> str:
        others = ["-co", "--exclude-standard"] if options.has("untracked", "no-index") else []
        paths = repository.paths(["ls-files", "-z", "--full-name", *others], search.paths)
        files = [os.path.relpath(path, repository.cwd) for path in paths]
        separator, options.given = line_end(nul=options.has("z", "Z")), [o for o in options.given if o[0] != "z"]
        return search.output(files, True, separator)

    _predict(call, output)


@git_command("diff diff-tree log show")
def diff(call: Invocation) -> None:
    options = call.options(DIFF)
    if options.has("ext-diff"):
        call.has_side_effects()
    _predict(call, lambda repository: _changes(call, repository, options))


def _changes(call: Invocation, repository: GitView, options: Options) -> str | None:
    count = options.after_dashes
    if count is None:
        paths = (index for index, name in enumerate(options.operands) if call.kind(name) or "*" in name)
        count = next(paths, len(options.operands))
    revisions, pathspecs = options.operands[:count], options.operands[count:]
    if call.name == "git show" and revisions and ":" in revisions[0]:
        return repository.ask("cat-file", "blob", "--end-of-options", revisions[0])
    names = [
        os.path.relpath(path, repository.root) for path in _changed(call, repository, options, revisions, pathspecs)
    ]
    if options.has("name-only", "name-status"):
        lines = [f"M\t{name}" for name in names] if options.has("name-status") else names
        return join_lines(lines, line_end(nul=options.has("z")), exact=options.only("name-only cached z"))
    old, new = ("", "") if options.has("no-prefix") else ("a/", "b/")
    return "".join(f"--- {old}{name}\n+++ {new}{name}\n@@ {UNKNOWN}\n" for name in names)


def _changed(
    call: Invocation, repository: GitView, options: Options, revisions: list[str], pathspecs: list[str]
) -> list[str]:
    names = ["-z", "--name-only", "--no-renames", "--no-ext-diff"]
    names += [f"--diff-filter={letters}" for letters in options.all("diff-filter")]
    if call.name != "git diff" and not (call.name == "git diff-tree" and len(revisions) == 2):
        counts = options.all("n") + [name for name, _ in options.given if name.isdigit()]
        walk = [f"--max-count={(counts or ['1000'])[0]}"] if call.name == "git log" else ["--no-walk"]
        query = ["log", "--format=", "--no-show-signature", "-m", *walk, *names, "--end-of-options", *revisions]
        return list(dict.fromkeys(repository.paths(query, pathspecs)))
    if len(revisions) > 1 or ".." in "".join(revisions):
        return repository.paths(["diff", *names, "--end-of-options", *revisions], pathspecs)
    if revisions:
        return repository.differing(revisions[0], pathspecs)
    letters = repository.status(pathspecs)
    return [path for path, code in letters.items() if code[not options.has("cached")] not in " ?"]
