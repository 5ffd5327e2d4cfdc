"""Which commands of `run` rules a git check may run: only those that a human stands behind.

Every policy judges, whoever wrote it, since that can only raise the bar. Running a command is another matter.
"""

import os
from collections.abc import Sequence

from covenant.agent.trusted_policy import TrustedPolicy, committed_policy, has_record
from covenant.agent.turn_commands import commands_committed_by_humans
from covenant.approvals.terminal import automation
from covenant.check.request import CheckRequest, Domain
from covenant.core.errors import ConfigError
from covenant.core.observation import Observation
from covenant.git.domains import split_range
from covenant.git.observations import GitObservation
from covenant.git.project import Project
from covenant.policy.model import Policy
from covenant.runner.running import commands_of, run_commands


def run_for_check(request: CheckRequest, policies: Sequence[Policy], observation: Observation) -> None:
    if not isinstance(observation, GitObservation):
        return  # A diff does not show the content to run on.

    def allowed(project: Project) -> set[str]:
        if request.approved_by:
            return commands_of(policies)
        if request.domain == Domain.RANGE:
            return _allowed_in_range(project, request, observation)
        if request.domain == Domain.PUSH:
            return _committed(project, observation.base or "") | allowed_here(project, "", request.layer)
        return allowed_here(project, "HEAD", request.layer)

    run_commands(observation, policies, lambda: observation.git_change.post, allowed)


def allowed_here(project: Project, head: str = "HEAD", layer: str | None = None) -> set[str]:
    """For the work of this clone. Where agents work, the record of their sessions knows whose a config is."""
    home = next(filter(has_record, _from_the_top(project)), project)
    if has_record(home) and home.root == project.root:
        return commands_of(TrustedPolicy(home, by_agent=bool(automation()), remember=False).trusted)
    commands = commands_committed_by_humans(project, head, home) if head else set()
    if has_record(home) or automation():
        return commands
    if _is_at_terminal() or (head and _is_adoption(project)):
        commands |= _on_disk(project, layer)
    return commands


def _allowed_in_range(project: Project, request: CheckRequest, observation: GitObservation) -> set[str]:
    """What the range brings is a stranger's, also to one who reviews it. What they typed themselves is not."""
    target, _, _ = split_range(request.range) or ("", "", False)
    commands = _committed(project, observation.base or "") | _committed(project, target)
    brought = _committed(project, "HEAD") | _committed(project, observation.git_change.post.commit or "")
    return commands | (allowed_here(project, "", request.layer) - brought)


def _committed(project: Project, revision: str) -> set[str]:
    policy = committed_policy(project, revision) if revision else None
    return commands_of([policy] if policy else [])


def _on_disk(project: Project, layer: str | None) -> set[str]:
    try:
        return commands_of([project.policy(layer)])
    except ConfigError:  # The change removes it.
        return set()


def _from_the_top(project: Project) -> list[Project]:
    """Each folder from the repository's top down to the project."""
    return [project.at("../" * levels) for levels in range(project.prefix.count("/"), -1, -1)]


def _is_adoption(project: Project) -> bool:
    """Whether HEAD has no config here or above. Adopting is a human's act, also in a git client with no terminal."""
    return not any(committed_policy(each, "HEAD") for each in _from_the_top(project))


def _is_at_terminal() -> bool:
    """Hook managers pipe all three streams, and leave the terminal itself."""
    try:
        os.close(os.open("/dev/tty", os.O_RDONLY))
    except OSError:
        return os.isatty(2)
    return True
