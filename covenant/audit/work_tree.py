"""A work tree as it now stands: its lines, and what a rule makes of it against an earlier commit."""

import functools
import os
from contextlib import ExitStack

from covenant.core import files
from covenant.core.errors import Failure
from covenant.core.marks import line_mark
from covenant.core.observation import BINARY, Side, side_of, side_on_disk
from covenant.core.scratch import scratch_folder
from covenant.core.verdict import Level, Verdict
from covenant.git.blobs import Blobs
from covenant.git.domains import GitChange
from covenant.git.observations import GitObservation
from covenant.git.project import Project
from covenant.git.repository import Repository
from covenant.git.trees import RAW, Tree, parse_raw, stage_everything
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.judge.rulebook import Rulebook
from covenant.policy.model import Rule


class FileLines:
    """A file's lines, found by their marks."""

    def __init__(self, side: Side) -> None:
        self.exists = side is not None
        self.is_binary = side is BINARY
        self.text = side if isinstance(side, str) else ""
        self.lines = self.text.split("\n")

    @functools.cached_property
    def _numbers_by_mark(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, line in enumerate(self.lines, 1):
            numbers.setdefault(line_mark(line), []).append(number)
        return numbers

    def marks(self) -> set[str]:
        return set(self._numbers_by_mark)

    def line_numbers(self, mark: str) -> list[int]:
        return self._numbers_by_mark.get(mark, [])

    def count(self, mark: str) -> int:
        return len(self.line_numbers(mark))


class WorkTreeNow:
    """Git is asked only when a finding needs it. `cleanup` ends what that starts."""

    def __init__(self, project: Project, cleanup: ExitStack) -> None:
        self._project = project
        self._cleanup = cleanup
        # Findings come sorted by file, so few files need to stay in memory.
        self.now = functools.lru_cache(4)(self._now)
        self.then = functools.lru_cache(4)(self._then)
        self.rejudge = functools.lru_cache(16)(self._rejudge)
        self.other_branches = functools.lru_cache(256)(self._other_branches)
        self._change_since = functools.lru_cache(256)(self._compare)

    def _now(self, path: str) -> FileLines:
        path = os.path.join(self._project.root, path)
        if os.path.islink(path):
            return FileLines(os.readlink(path))
        return FileLines(side_on_disk(path))

    def _then(self, commit: str, path: str) -> FileLines:
        name = f"{commit}:{self._project.prefix}{path}"
        if "\n" in name:  # Git reads one name from each line.
            return FileLines(None)
        return FileLines(side_of(self._blobs.find(name)))

    def knows(self, base: str) -> bool:
        return self._change_since(base) is not None

    def written_since(self, base: str) -> list[str]:
        """The regular files that differ from the commit."""
        git_change = self._change_since(base)
        if git_change is None:
            return []
        return self._project.inside([entry.path for entry in git_change.entries if entry.new_mode.startswith("100")])

    def _other_branches(self, base: str) -> list[str]:
        """The commits of the branches and the stash that grew from the base, and that HEAD does not hold."""
        git = self._project.git
        options = ["--format=%(objectname)", "--no-merged", "HEAD"]
        if git.commit(base):  # Before the first commit it is the empty tree.
            options += ["--contains", base]
        listed = git.ask("for-each-ref", *options, "refs/heads", "refs/stash") or ""
        return listed.split()

    def is_unchanged(self, base: str, path: str) -> bool:
        """False also for a file that git does not see, since then nothing shows what it was."""
        git_change = self._change_since(base)
        if git_change is None or path.startswith("/") or ".git" in path.split("/"):
            return False
        name = self._project.prefix + path
        if any(files.within(entry.path, name) for entry in git_change.entries):
            return False
        return self._staged.ask("check-ignore", "--quiet", "--", f"./{name}") is None

    def _rejudge(self, rule: Rule, base: str, only_path: str | None) -> Verdict:
        """One rule on all that has changed since a known commit, or on one file of it."""
        git_change = self._change_since(base)
        assert git_change is not None
        observation = GitObservation(self._project, git_change, self._blobs)
        if only_path:
            observation.changes = [change for change in observation.changes if change.path == only_path]
        return decide(judge(Rulebook.of_rule(rule, Level.BLOCK), observation))

    def _compare(self, base: str) -> GitChange | None:
        """None if there is no such commit, or git cannot stage the work tree."""
        if not base or self._project.repository is None:
            return None
        try:
            raw = self._staged.run("diff-index", "--cached", *RAW, "--end-of-options", base, "--")
        except Failure as failure:
            if failure.code != "git-failed":
                raise
            return None
        return GitChange("worktree", base, Tree(self._staged), parse_raw(raw))

    @functools.cached_property
    def _staged(self) -> Repository:
        scratch = self._cleanup.enter_context(scratch_folder())
        return stage_everything(self._project.git, scratch)

    @functools.cached_property
    def _blobs(self) -> Blobs:
        return self._cleanup.enter_context(Blobs(self._staged))
