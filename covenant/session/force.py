"""The policy in force for agents. A config that an agent changed judges too, but retires nothing.

The record holds the policies that a human is known to stand behind, and the config as it was last seen. A change
that is noticed while no agent was at work is the human's.
"""

from __future__ import annotations

import os
import time

from covenant.core import files
from covenant.core.errors import ConfigError
from covenant.git.project import Project, locate
from covenant.policy.discovery import CONFIG_NAMES, find_root
from covenant.policy.loader import load_policy

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from covenant.policy.model import Policy


class InForce:
    """`by_agent` says that whatever has changed since the last look is an agent's doing."""

    def __init__(self, project: Project, *, by_agent: bool = False, remember: bool = True) -> None:
        self._project, self._remember = project, remember
        self.error: ConfigError | None = None
        self.on_disk: Policy | None = None
        try:
            self.on_disk = project.policy()
        except ConfigError as error:
            self.error = error
        self._seen = self.on_disk.digest if self.on_disk else ""
        self._record = files.load_state(_record_file(project))
        self.trusted = self._recall() or self._from_history(by_agent)
        self._notice_changes(by_agent)
        if self.error and self.error.code == "config-missing" and self.trusted and _predates_adoption(project):
            self.error = None

    @property
    def policies(self) -> list[Policy]:
        """All that judge, the one on disk first."""
        return list({each.digest: each for each in (self.on_disk, *self.trusted) if each}.values())

    @property
    def is_contested(self) -> bool:
        """Whether the config on disk has not yet replaced an earlier one."""
        return self.on_disk is not None and len(self.policies) > 1

    def accept(self) -> None:
        """A human stands behind the config on disk."""
        if self.on_disk:
            self.trusted = [self.on_disk]
            self._save(committed=False)

    def _recall(self) -> list[Policy]:
        known = [self._stored(digest) for digest in self._record["trusted"]] if self._record else []
        if None in known:
            self._record = None
        return [policy for policy in known if policy and self._record]

    def _stored(self, digest: str) -> Policy | None:
        if self.on_disk and digest == self._seen:
            return self.on_disk
        texts = files.load_state(f"{self._project.state}/policies/{digest}") or {}
        try:
            return load_policy({name: text.encode("latin-1") for name, text in texts.items()}.get, self._project.cache)
        except ConfigError:
            return None

    def _from_history(self, by_agent: bool) -> list[Policy]:
        """With no record, HEAD's policy judges too. On a branch from before adoption, the latest one on any."""
        self._record = None
        committed = _committed(self._project, "HEAD")
        if not committed and not self.on_disk and (git := self._project.repository):
            names = [self._project.prefix + name for name in CONFIG_NAMES]
            latest = git.ask("--literal-pathspecs", "rev-list", "-1", "--branches", "--remotes", "--", *names)
            committed = _committed(self._project, latest) if latest else None
        candidates = [committed] if committed and by_agent else [self.on_disk, committed]
        return list({each.digest: each for each in candidates if each}.values())

    def _notice_changes(self, by_agent: bool) -> None:
        record = self._record
        committed = self.is_contested and self._is_committed()
        if record and (record["seen"], record["committed"]) == (self._seen, committed):
            return
        edited = record and record["seen"] != self._seen
        if record and self.on_disk and (edited or committed) and not by_agent:
            from covenant.session.activity import agent_was_active

            moment = _changed_at(self._project, self.on_disk) if edited else time.time()
            if not agent_was_active(self._project, moment):
                self.accept()
                return
        self._save(committed=committed)

    def _is_committed(self) -> bool:
        committed = _committed(self._project, "HEAD")
        return committed is not None and committed.digest == self._seen

    def _save(self, *, committed: bool) -> None:
        if not (self._remember and self.trusted):
            return
        folder = f"{self._project.state}/policies"
        for policy in self.trusted:
            texts = {name: data.decode("latin-1") for name, data in policy.files.items()}
            files.save_state(f"{folder}/{policy.digest}", texts)
        record: dict[str, Any] = {"trusted": [each.digest for each in self.trusted], "seen": self._seen}
        files.save_state(_record_file(self._project), record | {"committed": committed})
        files.prune(folder, 8)


def _record_file(project: Project) -> str:
    return f"{project.state}/in-force"


def _changed_at(project: Project, policy: Policy) -> float:
    return max(os.stat(os.path.join(project.root, name)).st_ctime for name in policy.files)


def _committed(project: Project, revision: str) -> Policy | None:
    if project.repository is None:
        return None
    from covenant.git.blobs import Blobs
    from covenant.git.committed import CommittedPolicy

    with Blobs(project.repository) as blobs:
        return CommittedPolicy(project, blobs, revision).load()


def _predates_adoption(project: Project) -> bool:
    """No config in HEAD or the index."""
    if project.repository is None:
        return False
    from covenant.git.trees import Tree

    git, names = project.repository, [project.prefix + name for name in CONFIG_NAMES]
    head = git.commit("HEAD")
    return not Tree(git).listing(*names) and not (head and Tree(git, head).listing(*names))


def governing_project(start: str) -> Project:
    """The project around a folder. One that is in force stays so if its config goes, or a new one appears below."""
    nearest = locate(start)
    if os.path.exists(_record_file(nearest)) and find_root(nearest.root, nearest.root):
        return nearest
    top = nearest.repository.top if nearest.repository else "/"
    folders = [folder for folder in files.ancestors(os.path.realpath(start)) if files.within(folder, top)]
    known = [each for folder in folders if os.path.exists(_record_file(each := Project(folder, nearest.repository)))]
    if not known or (
        len(known[0].root) < len(nearest.root) and (not nearest.repository or _committed(nearest, "HEAD"))
    ):
        return nearest
    return known[0]


def policies_in_force(project: Project) -> list[Policy]:
    """For commands that only look. Raises ConfigError as a hook call would."""
    force = InForce(project, remember=False)
    if force.error:
        raise force.error
    return force.policies
