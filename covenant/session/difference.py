"""What has changed since a snapshot, and how much of it git's own moves explain."""

from __future__ import annotations

from covenant.core.files import within
from covenant.git.status import earlier_commits, left_behind, stashes, unlike_index
from covenant.git.trees import ABSENT, GITLINK, diff_trees
from covenant.session.images import take_image

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from covenant.git.project import Project
    from covenant.git.repository import Repository
    from covenant.git.status import Status
    from covenant.session.images import Image


class Difference:
    """All paths are absolute."""

    def __init__(self, project: Project, conflicted: set[str]) -> None:
        self.project = project
        self.conflicted = conflicted  # Files that git has newly filled with conflict markers.
        self.images: dict[str, Image] = {}  # Files that may have changed, as they were.
        self.protected: dict[str, str] = {}  # Protected files that have changed, with their fingerprints before.
        self.explained: set[str] = set()  # Files that are now simply as an earlier commit has them.
        self.head_moved = False
        self.merged: list[str] = []  # Earlier commits whose lines are newly in the work tree.
        self.set_aside: list[str] = []  # Files changed in new commits that are not checked out.
        self.stashed: list[str] = []  # Stashes that are new.

    def unexplained_images(self) -> dict[str, Image]:
        return {path: image for path, image in self.images.items() if path not in self.explained}

    def protected_digests(self, judged: set[tuple[str, str]]) -> dict[str, str]:
        """What each changed protected file now holds, unless another call has answered for that."""
        digests = {path: image["digest"] if (image := take_image(path)) else "" for path in self.protected}
        return dict(pair for pair in digests.items() if pair not in judged)

    def follow_head(
        self, git: Repository, snapshot: dict[str, Any], status: Status, since: float, command: str
    ) -> dict[str, str | None]:
        """Work out what checkouts and merges explain. Returns what HEAD's move changed, with the old blobs."""
        old, new = snapshot["head"], status.head
        self.head_moved = old != new
        self.stashed = [commit for commit in stashes(git) if commit not in snapshot["stashes"]]
        elsewhere = left_behind(git, new, snapshot["tips"]) if new else []
        inside = [path for path in elsewhere if within(path, self.project.root)]
        self.set_aside = [path for path in inside if path not in snapshot["marks"]]
        if old is None and new is None:
            return {}
        old = old or git.empty_tree()
        earlier = (
            earlier_commits(git, [new, *_squashed(git, command)], snapshot["tips"], since)
            if new
            else [git.empty_tree()]
        )
        earlier += snapshot["rebasing"] if self.head_moved else []
        moves = {commit: _old_blobs(git, old, commit) for commit in {*earlier, new or earlier[0]}}
        for commit in earlier:
            unlike = set(status.tracked) if commit == new else unlike_index(git, commit)
            self.explained |= {*moves[commit], *snapshot["edited"]} - unlike - status.unstaged - set(status.ignored)
        self.merged = [commit for commit in earlier if commit != old]
        return moves[new or earlier[0]]


def _old_blobs(git: Repository, old: str, new: str) -> dict[str, str | None]:
    entries = [] if old == new else diff_trees(git, old, new)
    return {f"{git.top}/{each.path}": None if each.old_mode in (ABSENT, GITLINK) else each.old for each in entries}


def _squashed(git: Repository, command: str) -> list[str]:
    """A squash merge leaves no record of what it merged, so the command has to say."""
    if "--squash" not in command:
        return []
    from covenant.shell.runs import commands_run

    merges = [run.split()[2:] for run in commands_run(command) if run.startswith("git merge ")]
    return [commit for words in merges for word in words if word[0] != "-" and (commit := git.commit(word))]
