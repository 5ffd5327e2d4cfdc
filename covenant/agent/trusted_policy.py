"""The policy in force for agents: the last one that a human stood behind, beside the one on disk.

A config that changes while no agent is at work is the human's, and so is one that is pulled from the team's branch.
Any other judges too, but retires nothing.
"""

import os
import re
import time

from msgspec import Struct

from covenant.agent import jobs
from covenant.agent.turn import AgentsWork
from covenant.core import files
from covenant.core.errors import ConfigError
from covenant.git.blobs import Blobs
from covenant.git.committed import CommittedPolicy
from covenant.git.project import Project, locate
from covenant.git.trees import Tree
from covenant.policy.discovery import CONFIG_NAMES, find_root
from covenant.policy.loader import load_policy
from covenant.policy.model import Policy

_PULLS = re.compile(r"(pull|merge|rebase)\b")
_DEFAULT_BRANCHES = ("--glob=refs/remotes/*/HEAD", "--glob=refs/remotes/*/main", "--glob=refs/remotes/*/master")


class _TrustRecord(Struct):
    trusted: list[str]  # Digests.
    seen: str  # That of the config on disk at the last look.
    committed: bool  # Whether that one was contested, and in HEAD.


class TrustedPolicy:
    def __init__(self, project: Project, *, by_agent: bool = False, remember: bool = True) -> None:
        """`by_agent` says that whatever has changed since the last look is an agent's doing."""
        self._project, self._remember = project, remember
        self.error: ConfigError | None = None
        self.on_disk: Policy | None = None
        try:
            self.on_disk = project.policy()
        except ConfigError as error:
            self.error = error
        self._seen = self.on_disk.digest if self.on_disk else ""
        record = files.load_state(_record_file(project), _TrustRecord)
        self.trusted = self._recall(record) if record else []
        if record and self.trusted:
            self._notice_changes(record, by_agent)
        else:
            self.trusted = self._from_history(by_agent)
            self._save(committed=self._is_committed())
        if self.error and self.error.code == "config-missing" and self.trusted and _predates_adoption(project):
            self.error = None

    @property
    def policies(self) -> list[Policy]:
        """All that judge, the one on disk first."""
        return _distinct(self.on_disk, *self.trusted)

    @property
    def is_contested(self) -> bool:
        """Whether the config on disk has not yet replaced an earlier one."""
        return self.on_disk is not None and len(self.policies) > 1

    def accept(self) -> None:
        """A human stands behind the config on disk."""
        if self.on_disk:
            self.trusted = [self.on_disk]
            self._save(committed=False)

    def follow_pull(self) -> None:
        """To be called only when every commit that an agent has made is on record."""
        if self.on_disk and self.is_contested and _was_pulled(self._project, self.on_disk):
            self.accept()

    def _recall(self, record: _TrustRecord) -> list[Policy]:
        """Nothing unless all of them are there."""
        policies = _distinct(*map(self._stored, record.trusted))
        return policies if len(policies) == len(record.trusted) else []

    def _stored(self, digest: str) -> Policy | None:
        if self.on_disk and digest == self._seen:
            return self.on_disk
        texts = files.load_state(f"{self._project.state}/policies/{digest}", dict[str, str]) or {}
        try:
            return load_policy({name: text.encode("latin-1") for name, text in texts.items()}.get, self._project.cache)
        except ConfigError:
            return None

    def _from_history(self, by_agent: bool) -> list[Policy]:
        """With no record, HEAD's policy judges too. On a branch from before adoption, the latest one on any."""
        committed, git = committed_policy(self._project, "HEAD"), self._project.repository
        if git and not committed and not self.on_disk:
            names = [self._project.prefix + name for name in CONFIG_NAMES]
            latest = git.ask("--literal-pathspecs", "rev-list", "-1", "--branches", "--remotes", "--", *names)
            committed = committed_policy(self._project, latest) if latest else None
        if committed and by_agent:
            return [committed]
        return _distinct(self.on_disk, committed)

    def _notice_changes(self, record: _TrustRecord, by_agent: bool) -> None:
        edited, committed = record.seen != self._seen, self._is_committed()
        if not edited and record.committed == committed:
            return
        self._save(committed=committed)
        if by_agent or self.on_disk is None or not (edited or committed):
            return
        moment = _changed_at(self._project, self.on_disk) if edited else time.time()
        if jobs.had_call(self._project, moment):
            return
        if jobs.had_job(self._project, moment):
            self.follow_pull()
        else:
            self.accept()

    def _is_committed(self) -> bool:
        committed = committed_policy(self._project, "HEAD") if self.is_contested else None
        return committed is not None and committed.digest == self._seen

    def _save(self, *, committed: bool) -> None:
        if not (self._remember and self.trusted):
            return
        folder = f"{self._project.state}/policies"
        for policy in self.trusted:
            texts = {name: data.decode("latin-1") for name, data in policy.files.items()}
            files.save_state(f"{folder}/{policy.digest}", texts)
        record = _TrustRecord([policy.digest for policy in self.trusted], self._seen, committed)
        files.save_state(_record_file(self._project), record)
        files.prune(folder, 8)


def _distinct(*policies: Policy | None) -> list[Policy]:
    return list({policy.digest: policy for policy in policies if policy}.values())


def _record_file(project: Project) -> str:
    return f"{project.state}/in-force"


def has_record(project: Project) -> bool:
    """Whether an agent's hook has ever seen this project."""
    return os.path.exists(_record_file(project))


def _changed_at(project: Project, policy: Policy) -> float:
    return max(os.stat(os.path.join(project.root, name)).st_ctime for name in policy.files)


def committed_policy(project: Project, revision: str) -> Policy | None:
    if project.repository is None:
        return None
    with Blobs(project.repository) as blobs:
        return CommittedPolicy(project, blobs, revision).load()


def paths_in_git(project: Project, policy: Policy) -> list[str]:
    return [project.prefix + name for name in policy.files if not name.startswith(("/", "../"))]


def _was_pulled(project: Project, policy: Policy) -> bool:
    """Whether HEAD got this policy by taking in the team's branch, in commits that no agent made."""
    git = project.repository
    if git is None:
        return False
    moves = git.ask("log", "--walk-reflogs", "--no-show-signature", "-50", "--format=%H %gs", "HEAD", "--") or ""
    arrival = ""
    with Blobs(git) as blobs:
        for earlier, _, cause in (move.partition(" ") for move in moves.splitlines()):
            if not CommittedPolicy(project, blobs, earlier).is_same(policy):
                break
            arrival = cause
        else:
            return False
    paths = paths_in_git(project, policy)
    team = list(_DEFAULT_BRANCHES)
    if _PULLS.match(arrival):
        upstream = git.ask("rev-parse", "--symbolic-full-name", "@{upstream}") or ""
        team += [upstream] if upstream.startswith("refs/remotes/") else []
    elif git.ask("--literal-pathspecs", "rev-list", earlier, *team, "^HEAD", "--", *paths) != "":
        return False  # A checkout or reset counts only if it leaves no change of the policy behind.
    changing = ("--literal-pathspecs", "rev-list", f"{earlier}..HEAD")
    commits = (git.ask(*changing, "--", *paths) or "").split()
    is_from_team = git.ask(*changing, "--not", *team, "--", *paths) == ""
    return bool(commits) and is_from_team and set(commits).isdisjoint(AgentsWork.load(project).commits)


def _predates_adoption(project: Project) -> bool:
    """No config in HEAD or the index."""
    git, names = project.repository, [project.prefix + name for name in CONFIG_NAMES]
    if git is None or Tree(git).listing(*names):
        return False
    head = git.commit("HEAD")
    return not (head and Tree(git, head).listing(*names))


def governing_project(start: str) -> Project:
    """The project around a folder. One that is in force stays so if its config goes, or a new one appears below."""
    nearest = locate(start)
    if has_record(nearest) and find_root(nearest.root, nearest.root):
        return nearest
    top = nearest.repository.top if nearest.repository else "/"
    for folder in files.ancestors(os.path.realpath(start)):
        known = Project(folder, nearest.repository)
        if files.within(folder, top) and has_record(known):
            is_above = len(known.root) < len(nearest.root)
            if is_above and (nearest.repository is None or committed_policy(nearest, "HEAD")):
                return nearest
            return known
    return nearest


def policies_in_force(project: Project) -> list[Policy]:
    """For commands that only look. Raises ConfigError as a hook call would."""
    policy = TrustedPolicy(project, remember=False)
    if policy.error:
        raise policy.error
    return policy.policies
