"""The uncommitted work that a command line would destroy, and that no agent's call made."""

import functools
import os
from collections.abc import Iterator

from msgspec import Struct

from covenant.agent.folders import GENERATED
from covenant.agent.lineage import Lineage
from covenant.agent.work_trees import WorkTrees
from covenant.core.files import ancestors, within
from covenant.git.process import fields
from covenant.git.repository import Repository
from covenant.git.trees import ABSENT, GITLINK, Tree, diff_trees
from covenant.shell.effects import CommandRun, Effects, Write
from covenant.shell.options import Options
from covenant.shell.values import known

_OVERWRITERS = {f"git {name}" for name in "reset checkout switch restore checkout-index read-tree rm".split()}
# These take a file away from its place, and keep what it holds.
_KEEPERS = {"git stash", "git mv", *"mv rename gzip gunzip bzip2 bunzip2 xz unxz zstd zip trash trash-put".split()}
_MAX_PATHSPECS = 100
_STATUS = ("status", "--porcelain=v2", "-z", "-uall", "--no-renames", "--ignore-submodules=all")


class _Uncommitted(Struct, frozen=True):
    path: str  # Absolute.
    is_tracked: bool
    is_edited: bool  # The work tree holds something that the index does not.
    staged: str = ""  # The blob in the index, if HEAD has another.


def may_discard(run: CommandRun) -> bool:
    """Whether a command can destroy work at all, whatever the work tree holds."""
    options = Options(list(run.args), "b|B|c|C= f|force|discard-changes n|dry-run S|staged W|worktree")
    match run.name:
        case "rm" | "git clean":
            return not options.has("n")
        case "git rm":
            return options.has("f") and not options.has("n", "cached")
        case "git reset":
            return options.has("hard")
        case "git restore":
            return options.has("W") or not options.has("S")
        case "git checkout" | "git switch":
            return options.has("f") or (run.name == "git checkout" and not options.has("b"))
    return run.name == "git stash" and options.operand(0) in ("drop", "clear")


def lost_work(effects: Effects, work_trees: WorkTrees) -> list[str]:
    """The files, as the project spells them. Git is asked only if the line removes or overwrites something."""
    dropped, drops_own_stash = _dropped_stashes(effects.commands)
    fates: dict[str, Write] = {}  # What first takes each path away.
    for write in effects.writes:
        if write.exact and (write.removes or write.program in _OVERWRITERS or write.program == "git stash"):
            fates.setdefault(write.unfollowed, write)
    keepers = _KEEPERS - {"git stash"} if drops_own_stash else _KEEPERS
    if not any(run.name == "git rm" and may_discard(run) for run in effects.commands):
        keepers = keepers | {"git rm"}  # Without force it refuses a file that has changes.
    doomed = [path for path, write in fates.items() if write.program not in keepers]

    lost = []
    lineage = Lineage(work_trees.project)
    for root in work_trees.roots if doomed else ():
        repository = work_trees.project_at(root).repository
        if repository and os.path.isdir(root):
            lost += _WorkTree(repository, lineage).lost(doomed, fates, keepers, effects.commands)
    lost = [work_trees.spell(path) for path in lost]
    for cwd, name in dropped:
        repository = work_trees.project_at(cwd).repository
        if repository and within(os.path.realpath(cwd), repository.top):
            lost += _WorkTree(repository, lineage).lost_with_stashes(name)
    return list(dict.fromkeys(lost))


def _dropped_stashes(runs: list[CommandRun]) -> tuple[list[tuple[str, str]], bool]:
    """A folder and a stash's name for each drop, or no name for all. And whether the line drops one that it made."""
    dropped: list[tuple[str, str]] = []
    applied = set()
    made = gone = 0
    drops_own = False
    for run in runs:
        if run.name != "git stash" or not known(run.cwd):
            continue
        options = Options(list(run.args), "m|message=")
        verb = "push" if options.after_dashes == 0 else options.operand(0, "push")
        number = options.operand(1, "0").removeprefix("refs/").removeprefix("stash@{").removesuffix("}")
        if verb in ("push", "save"):
            made += 1
        elif verb == "clear" or (verb == "drop" and not number.isdecimal()):
            dropped.append((run.cwd, ""))
            drops_own |= made > 0
        elif verb == "apply":
            applied.add(number)
        elif verb in ("drop", "pop") and number.isdecimal():
            is_lost = verb == "drop" and number not in applied
            applied.clear()
            if int(number) < made:
                made -= 1
                drops_own |= is_lost
                continue
            if is_lost:
                dropped.append((run.cwd, f"stash@{{{int(number) - made + gone}}}"))
            gone += int(number) == made
    return dropped, drops_own


def _stashed_first(files: list[_Uncommitted], runs: list[CommandRun]) -> set[_Uncommitted]:
    """Those that are away whenever the line discards. No write shows a stash that the line also brings back."""
    away: set[_Uncommitted] = set()
    at_each_discard = []
    for run in runs:
        options = Options(list(run.args), "m|message= u|include-untracked|a|all")
        if may_discard(run):
            at_each_discard.append(away)
        elif run.name == "git stash" and options.operands in ([], ["push"]) and options.only("m u q quiet"):
            away = {file for file in files if file.is_tracked or options.has("u")}
        elif run.name == "git stash" and options.operand(0) in ("pop", "apply", "branch"):
            away = set()
    return set.intersection(*at_each_discard or [set()])


class _WorkTree:
    def __init__(self, repository: Repository, lineage: Lineage) -> None:
        self._git, self._lineage = repository, lineage

    @functools.cached_property
    def _committed(self) -> set[str]:
        head = self._git.commit("HEAD")
        return {blob for _, blob in Tree(self._git, head).listing().values()} if head else set()

    def lost(self, doomed: list[str], fates: dict[str, Write], keepers: set[str], runs: list[CommandRun]) -> list[str]:
        top = self._git.top
        places = [path for path in doomed if within(path, top)]
        if len(places) > _MAX_PATHSPECS or any(within(top, path) for path in doomed):
            places = [top]
        files = list(self._uncommitted(places)) if places else []
        saved = self._committed_first(files, runs) if files else set()
        if "git stash" in keepers:
            saved.update(file.path for file in _stashed_first(files, runs))
        order = {path: number for number, path in enumerate(fates)}
        lost = []
        for file in files:
            takers = [path for path in ancestors(file.path) if path in fates]
            takers = [path for path in takers if path == file.path or fates[path].recursive]
            if not takers or file.path in saved:
                continue
            write = fates[min(takers, key=order.__getitem__)]
            if write.program not in keepers and self._holds_others_work(file, write):
                lost.append(file.path)
        return lost

    def _uncommitted(self, places: list[str]) -> Iterator[_Uncommitted]:
        top = self._git.top
        for row in fields(self._git.start("--literal-pathspecs", *_STATUS, "--", *places).finish() or b""):
            if row.startswith("?"):
                if GENERATED.isdisjoint(row[2:].split("/")[:-1]):
                    yield _Uncommitted(f"{top}/{row[2:]}".rstrip("/"), False, True)
            elif row.startswith("u"):
                yield _Uncommitted(f"{top}/{row.split(' ', 10)[10]}", True, True)
            elif row.startswith("1"):
                _, state, _, _, _, _, _, blob, path = row.split(" ", 8)
                staged = blob if state[0] not in ".D" else ""
                yield _Uncommitted(f"{top}/{path}", True, state[1] not in ".D", staged)

    def _holds_others_work(self, file: _Uncommitted, write: Write) -> bool:
        """The index survives `rm`, and a command that restores from it."""
        keeps_index = write.origin.startswith(":") or write.program not in (*_OVERWRITERS, "git stash")
        kept = self._committed
        if file.staged and keeps_index:
            kept = kept | {file.staged}
        elif file.staged and not self._lineage.leads_back({file.staged}, kept):
            return True
        return file.is_edited and not self._lineage.leads_back(self._lineage.ids_on_disk(file.path), kept)

    def _committed_first(self, files: list[_Uncommitted], runs: list[CommandRun]) -> set[str]:
        """Those that the line commits before it discards anything."""
        tracked = {file.path for file in files if file.is_tracked}
        staged = {file.path for file in files if not file.is_edited}
        saved: set[str] = set()
        for run in runs:
            if may_discard(run) and (saved or run.name != "git checkout"):
                break
            if run.name not in ("git add", "git commit") or not within(os.path.realpath(run.cwd), self._git.top):
                continue
            options = Options(list(run.args), "m|message= F|file= C= c= a|all u|update A author= trailer=")
            if options.operands and all(map(known, options.operands)):
                listing = ("-C", run.cwd, "ls-files", "-zcmo", "--exclude-standard", "--full-name", "--")
                named = fields(self._git.start(*listing, *options.operands).finish() or b"")
                staged.update(f"{self._git.top}/{path}" for path in named)
            elif run.name == "git add" and options.has("A", "a"):
                staged.update(file.path for file in files)
            elif options.has("a", "u"):
                staged |= tracked
            if run.name == "git commit":
                saved |= staged
        return saved

    def lost_with_stashes(self, name: str) -> Iterator[str]:
        """A file that the work tree has again, as the stash has it, is not lost."""
        listed = self._git.ask("stash", "list", "--format=%gd %H") or ""
        for each, commit in (row.split() for row in listed.splitlines()):
            if name not in ("", each):
                continue
            entries = diff_trees(self._git, f"{commit}^", commit)
            untracked = self._git.commit(f"{commit}^3")
            if untracked:
                entries += diff_trees(self._git, self._git.empty_tree(), untracked)
            kept = self._committed | {entry.old for entry in entries}
            for entry in entries:
                if entry.new_mode in (ABSENT, GITLINK) or self._lineage.leads_back({entry.new}, kept):
                    continue
                if entry.new not in self._lineage.ids_on_disk(f"{self._git.top}/{entry.path}"):
                    yield f"{entry.path} (in {each})"
