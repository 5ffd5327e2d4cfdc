"""Which policies judge a change. It cannot lower the bar: those that it starts from judge beside those on disk."""

import os

from msgspec.structs import replace

from covenant.core.files import folders_above
from covenant.core.observation import Observation
from covenant.git import nested
from covenant.git.blobs import Blobs
from covenant.git.committed import CommittedPolicy
from covenant.git.hooks import GATE_HOOKS
from covenant.git.project import Project
from covenant.hosts.settings import installed_paths
from covenant.policy.model import Policy


def earlier_policies(committed: CommittedPolicy, on_disk: Policy) -> list[Policy]:
    """The root's policy as the change found it or, if its config is new, the one in a folder above."""
    if committed.is_same(on_disk):
        return []
    earlier = committed if committed.exists() else committed.enclosing()
    policy = earlier.load() if earlier else None
    if earlier is None or policy is None:
        return []
    levels_up = committed.project.prefix.count("/") - earlier.project.prefix.count("/")
    return [replace(policy, folder="../" * levels_up)]


def policies_below(project: Project, observation: Observation, blobs: Blobs | None) -> list[Policy]:
    """Those of the folders above each changed file, on disk and as the change found them."""
    folders = folders_above(observation.touched_paths())
    policies = nested.policies_on_disk(project, folders)
    if blobs and observation.base:
        policies += nested.committed_policies(project, blobs, observation.base, folders)
    return list({(each.folder, each.digest): each for each in policies}.values())


def is_adoption(committed: CommittedPolicy) -> bool:
    return not committed.exists() and committed.enclosing() is None


def leave_out_adoption(observation: Observation, project: Project, policy: Policy) -> None:
    """For a change that starts with no config: the policy's own files, and those that `init` writes, are no finding."""
    hooks = os.path.join(project.git.top, project.git.ask("rev-parse", "--git-path", "hooks") or "")
    paths = {*policy.files, *installed_paths()}
    paths |= {project.relative(os.path.normpath(f"{hooks}/{name}")) for name in GATE_HOOKS}
    paths -= {change.path for change in observation.changes if change.kind == "delete"}
    observation.changes = [each for each in observation.changes if each.path not in paths or each.kind != "create"]
    observation.targets = [target for target in observation.targets if target.paths[0] not in paths]
