"""A work tree as it now stands: its lines, and what a rule makes of it against an earlier commit."""

from __future__ import annotations

import functools
import os
from contextlib import ExitStack

from covenant.core import files
from covenant.core.errors import Failure
from covenant.core.marks import line_mark
from covenant.core.observation import BINARY, Side, side_of, side_on_disk
from covenant.core.scratch import scratch_folder
from covenant.core.verdict import BLOCK, Verdict
from covenant.git.blobs import Blobs
from covenant.git.domains import Comparison
from covenant.git.observations import GitObservation
from covenant.git.project import Project
from covenant.git.repository import Repository
from covenant.git.trees import RAW, Tree, parse_raw, stage_everything
from covenant.judge.approval import decide
from covenant.judge.judge import judge
from covenant.judge.rulebook import Rulebook
from covenant.policy.model import Rule


class Text:
    """A file's lines, found by their marks."""

    def __init__(self, side: Side) -> None:
        self.exists, self.is_binary = side is not None, side is BINARY
        self.whole = side if isinstance(side, str) else ""
        self.lines = self.whole.split("\n")

    @functools.cached_property
    def _numbers(self) -> dict[str, list[int]]:
        numbers: dict[str, list[int]] = {}
        for number, line in enumerate(self.lines, 1):
            numbers.setdefault(line_mark(line), []).append(number)
        return numbers

    def marks(self) -> set[str]:
        return set(self._numbers)

    def places(self, mark: str) -> list[int]:
        return self._numbers.get(mark, [])


class Present:
    """Git is asked only when a finding needs it. `cleanup` ends what that starts."""

    def __init__(self, project: Project, cleanup: ExitStack) -> None:
        self._project, self._cleanup = project, cleanup
        self.now = functools.lru_cache(4)(self._now)
        self.then = functools.lru_cache(4)(self._then)
        self.rejudge = functools.lru_cache(16)(self._rejudge)
        self._since = functools.lru_cache(256)(self._compare)
        self.other_branches = functools.lru_cache(256)(self._other_branches)

    def _now(self, path: str) -> Text:
        path = os.path.join(self._project.root, path)
        return Text(os.readlink(path) if os.path.islink(path) else side_on_disk(path))

    def _then(self, base: str, path: str) -> Text:
        name = f"{base}:{self._project.prefix}{path}"
        return Text(side_of(self._blobs.find(name)) if "\n" not in name else None)

    def knows(self, base: str) -> bool:
        return bool(base and self._project.repository and self._since(base))

    def written_since(self, base: str) -> list[str]:
        comparison = self._since(base) if self.knows(base) else None
        entries = [each for each in comparison.entries if each.new_mode.startswith("100")] if comparison else []
        return self._project.inside([each.path for each in entries])

    def _other_branches(self, base: str) -> list[str]:
        """The commits of the branches and the stash that grew from the base, and that HEAD does not hold."""
        git = self._project.git
        grown = ["--contains", base] if git.commit(base) else []
        options = ["--format=%(objectname)", "--no-merged", "HEAD", *grown]
        return (git.ask("for-each-ref", *options, "refs/heads", "refs/stash") or "").split()

    def is_unchanged(self, base: str, path: str) -> bool:
        """False also for a file that git does not see, since then nothing shows what it was."""
        name, comparison = self._project.prefix + path, self._since(base)
        if comparison is None or path.startswith("/") or ".git" in path.split("/"):
            return False
        if any(files.within(entry.path, name) for entry in comparison.entries):
            return False
        return self._staged.ask("check-ignore", "--quiet", "--", f"./{name}") is None

    def _rejudge(self, rule: Rule, masks: tuple[str, ...], base: str, subject: str | None) -> Verdict:
        """One rule on all that has changed since a commit, or on one file of it."""
        comparison = self._since(base)
        assert comparison is not None
        observation = GitObservation(self._project, comparison, self._blobs)
        observation.changes = [change for change in observation.changes if subject in (None, change.path)]
        return decide(judge(Rulebook.of_rule(rule, BLOCK, list(masks)), observation))

    def _compare(self, base: str) -> Comparison | None:
        """None if the commit has been pruned, or git cannot stage the work tree."""
        try:
            raw = self._staged.run("diff-index", "--cached", *RAW, "--end-of-options", base, "--")
        except Failure as failure:
            if failure.code != "git-failed":
                raise
            return None
        return Comparison("worktree", base, Tree(self._staged), parse_raw(raw))

    @functools.cached_property
    def _staged(self) -> Repository:
        scratch = self._cleanup.enter_context(scratch_folder())
        return stage_everything(self._project.git, scratch)

    @functools.cached_property
    def _blobs(self) -> Blobs:
        return self._cleanup.enter_context(Blobs(self._staged))
