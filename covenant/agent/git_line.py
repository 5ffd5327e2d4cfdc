"""What the git commands of a line would commit and push, in the order in which they run."""

import os

from msgspec import Struct

from covenant.agent.commit_messages import planned_message
from covenant.agent.disk_tree import DiskTree
from covenant.agent.pushes import PlannedPush, PushSettings, pushes_of
from covenant.core.files import nearest_existing, within
from covenant.core.observation import CommitMessage
from covenant.git.repository import Repository, find_repository
from covenant.shell.effects import CommandRun, Effects
from covenant.shell.options import Options
from covenant.shell.values import UNKNOWN, known

_DETACHED = ""
_SWITCH = "b|B|c|C|orphan|create|force-create= d|detach t|track? p|patch conflict="
_MERGE = "m|message= F|file= s|strategy= X|strategy-option= S? cleanup= into-name="
_WITHOUT_COMMIT = ("dry-run", "no-commit", "abort", "quit", "h", "help", "short", "porcelain", "show-current-patch")


class _WorkTreeSoFar(Struct):
    """A work tree, as the commands so far have left it."""

    folder: str  # One in which git can be asked now.
    branch: str
    is_ours: bool = True  # The policy governs it.
    previous: str = UNKNOWN
    last_message: str | None = None  # Of a commit that the line has made, or UNKNOWN once HEAD has moved otherwise.

    def move_to(self, branch: str) -> None:
        self.previous, self.branch = self.branch, branch

    def ask(self, *args: str) -> str:
        return os.fsdecode(DiskTree().git(self.folder, *args) or b"").rstrip("\n")


class GitLine:
    """Git is asked only if the line commits or pushes. Of other repositories than this one, only `pushes` tells."""

    def __init__(self, effects: Effects, repository: Repository | None) -> None:
        self.messages: list[CommitMessage] = []
        self.pushes: list[PlannedPush] = []
        self._branches: list[str] = []
        self._effects, self._repository = effects, repository
        self._checkouts: dict[str, _WorkTreeSoFar] = {}  # By the top of the work tree.
        self._new_branches: list[str] = []
        self._new_tags: list[str] = []
        if any(_makes_commit(run) or _words_a_merge(run) or run.name == "git push" for run in effects.commands):
            for run in effects.commands:
                self._follow(run)

    def branches(self) -> list[str] | None:
        """None if there are some, and none of their names is known."""
        names = [name for name in self._branches if name != _DETACHED]
        if names and not any(map(known, names)):
            return None
        return list(filter(known, names))

    def _follow(self, run: CommandRun) -> None:
        if not (run.name.startswith("git ") or _switches_through_gh(run)):
            return
        if run.name in ("git init", "git clone"):
            self._start_repository(run)
        checkout = self._checkout_at(run.cwd)
        if checkout is None or run.args[:1] in (("-h",), ("--help",)):
            return
        args = list(run.args)
        if _makes_commit(run) and checkout.is_ours:
            self._branches.append(checkout.branch)
            self._plan_message(checkout, run)
        elif _words_a_merge(run) and checkout.is_ours and not _fast_forwards(checkout, run):
            self._plan_message(checkout, run)
        elif run.name == "git push":
            settings = PushSettings(checkout.ask, run.argv, checkout.branch, self._new_branches, self._new_tags)
            pushes = pushes_of(args, settings)
            self.pushes += pushes
            if checkout.is_ours:  # To clear away a branch is not to push to it.
                self._branches += [push.branch for push in pushes if push.is_default or not push.deletes]
        elif run.name in ("git switch", "git checkout"):
            self._switch(checkout, Options(args, _SWITCH), takes_paths=run.name == "git checkout")
        elif run.name == "git branch":
            self._branch(checkout, Options(args, "m|M|move u|set-upstream-to="))
        elif run.name == "git tag":
            self._new_tags += Options(args, "m|message= F|file= u|local-user=").operands[:1]
        elif run.name == "git worktree" and args[:1] == ["add"]:
            self._add_work_tree(checkout, run.cwd, Options(args[1:], "b|B= d|detach reason="))
        elif run.name == "git stash" and args[:1] == ["branch"]:
            checkout.move_to("".join(args[1:2]))
        elif run.name == "gh":
            checkout.move_to(UNKNOWN)
        elif run.name == "git rebase":  # It first switches to a branch that is named after the upstream.
            branch = Options(args, "onto= x|exec= s|strategy= X|strategy-option= empty= whitespace= C=").operands[1:]
            self._switch(checkout, Options(branch), takes_paths=True)
            checkout.last_message = UNKNOWN
        elif run.name in ("git reset", "git pull", "git merge"):
            checkout.last_message = UNKNOWN

    def _plan_message(self, checkout: _WorkTreeSoFar, run: CommandRun) -> None:
        message = planned_message(run, self._effects, checkout.ask, checkout.last_message)
        checkout.last_message = message
        if known(message) or message.strip(f"{UNKNOWN}\n"):
            self.messages.append(CommitMessage(message, is_whole=known(message)))

    def _start_repository(self, run: CommandRun) -> None:
        operands = Options(list(run.args), "b|branch|initial-branch= depth= o|origin= c|config= template=").operands
        folder = "".join(operands[-1:])
        if run.name == "git clone" and len(operands) == 1:
            folder = os.path.basename(folder.rstrip("/")).removesuffix(".git")
        top = os.path.normpath(os.path.join(run.cwd, folder))
        if not os.path.lexists(f"{top}/.git"):
            self._checkouts[top] = _WorkTreeSoFar(os.devnull, UNKNOWN, is_ours=False)

    def _checkout_at(self, cwd: str) -> _WorkTreeSoFar | None:
        if not known(cwd):
            return _WorkTreeSoFar(os.devnull, UNKNOWN, is_ours=False)
        if self._repository is None:
            return self._checkouts.setdefault("/", _WorkTreeSoFar(os.devnull, UNKNOWN))
        found = find_repository(nearest_existing(cwd))
        if found and found.top not in self._checkouts:
            is_ours = found.common_dir == self._repository.common_dir
            self._checkouts[found.top] = _WorkTreeSoFar(found.top, found.branch() or _DETACHED, is_ours)
        tops = [top for top in self._checkouts if within(cwd, top) or (found and top == found.top)]
        return self._checkouts.get(max(tops, key=len, default=""))

    def _switch(self, checkout: _WorkTreeSoFar, options: Options, *, takes_paths: bool) -> None:
        target = options.operand(0)
        has_paths = len(options.operands) > 1 or (options.after_dashes == 0 and target)
        if options.has("b"):
            self._new_branches.append(options.get("b"))
            checkout.move_to(options.get("b"))
        elif options.has("d"):
            checkout.move_to(_DETACHED)
        elif target in ("", "HEAD", "@") or options.has("p") or (takes_paths and has_paths):
            return
        elif options.has("t"):
            checkout.move_to(target.partition("/")[2])
        elif target in ("-", "@{-1}"):
            checkout.move_to(_previous_branch(checkout))
        elif not takes_paths or not known(target) or self._is_branch(checkout, target):
            checkout.move_to(target)
        elif checkout.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{target}^{{commit}}"):
            checkout.move_to(_DETACHED)
        elif checkout.ask("ls-files", "--", f"*{target}"):
            return
        else:
            checkout.move_to(target)  # A fetch earlier on the line may bring it.
        if target:
            checkout.last_message = UNKNOWN

    def _is_branch(self, checkout: _WorkTreeSoFar, name: str) -> bool:
        """Git makes a branch from a remote's of that name."""
        if name in self._new_branches:
            return True
        refs = checkout.ask("for-each-ref", "--format=%(refname)", f"refs/heads/{name}", f"refs/remotes/*/{name}")
        return any(ref.endswith(f"/{name}") for ref in refs.split("\n"))

    def _branch(self, checkout: _WorkTreeSoFar, options: Options) -> None:
        if options.has("m") and options.operands:
            *old, new = options.operands
            self._new_branches.append(new)
            if old in ([], [checkout.branch]):
                checkout.branch = new
        elif options.only("f force t track no-track q"):
            self._new_branches += options.operands[:1]

    def _add_work_tree(self, checkout: _WorkTreeSoFar, cwd: str, options: Options) -> None:
        top = os.path.normpath(os.path.join(cwd, options.operand(0)))
        start = options.operand(1)
        branch = options.get("b") or start or os.path.basename(top)
        if options.has("d") or (start and not options.has("b") and not self._is_branch(checkout, start)):
            branch = _DETACHED
        self._checkouts[top] = _WorkTreeSoFar(checkout.folder, branch, checkout.is_ours, last_message=UNKNOWN)


def _switches_through_gh(run: CommandRun) -> bool:
    if run.argv[:3] == ("gh", "issue", "develop"):
        return Options(list(run.args), "c|checkout").has("c")
    return run.argv[:3] == ("gh", "pr", "checkout")


def _previous_branch(checkout: _WorkTreeSoFar) -> str:
    if checkout.previous != UNKNOWN:
        return checkout.previous
    return checkout.ask("rev-parse", "--symbolic-full-name", "@{-1}").removeprefix("refs/heads/")


def _words_a_merge(run: CommandRun) -> bool:
    if run.name != "git merge":
        return False
    options = Options(list(run.args), _MERGE)
    return options.has("m", "F") and not options.has("ff-only", "squash", *_WITHOUT_COMMIT)


def _fast_forwards(checkout: _WorkTreeSoFar, merge: CommandRun) -> bool:
    """As the branches stand now. Git then drops the message."""
    other = Options(list(merge.args), _MERGE).operand(0) or "@{upstream}"
    own = checkout.branch or "HEAD"
    return checkout.ask("rev-list", "--count", "--end-of-options", f"{other}..{own}", "--") == "0"


def _makes_commit(run: CommandRun) -> bool:
    """A merge counts only where it cannot be a fast-forward, which is how a branch is kept up to date."""
    if run.name not in ("git commit", "git cherry-pick", "git revert", "git am", "git merge"):
        return False
    options = Options(list(run.args), "m|message= F|file= C= c= t= S? u? author= trailer=")
    if options.has(*_WITHOUT_COMMIT):
        return False
    if run.name == "git merge":
        return options.has("no-ff")
    return run.name in ("git commit", "git am") or not options.has("n")
