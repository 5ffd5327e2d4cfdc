"""The commands of `run` rules where agents are at work: which may run, and running them at the end of a turn."""

import contextlib
from collections.abc import Sequence

from covenant.agent.observations import ResultObservation
from covenant.agent.session import Session, policies_below
from covenant.agent.snapshots import Store
from covenant.agent.trusted_policy import committed_policy, paths_in_git
from covenant.agent.turn import AgentsWork
from covenant.core import caller
from covenant.core.errors import ConfigError
from covenant.git.project import Project
from covenant.policy.model import Policy
from covenant.runner.running import commands_of, run_commands


def commands_committed_by_humans(project: Project, revision: str, home: Project) -> set[str]:
    """Those of a commit's policy, unless an agent has changed that in a commit which no remote has yet."""
    policy = committed_policy(project, revision)
    if policy is None:
        return set()
    by_agents = set(AgentsWork.load(home).commits)
    if by_agents:
        paths = paths_in_git(project, policy)
        unpublished = project.git.ask("--literal-pathspecs", "rev-list", revision, "--not", "--remotes", "--", *paths)
        if not by_agents.isdisjoint((unpublished or "").split()):
            return set()
    return commands_of([policy])


def require_caller_for_commands(session: Session) -> None:
    """To be called before the end of a turn has stored anything, since the hook may start again in another process."""
    policies = session.policy.policies
    for root in filter(session.work_trees.has, {step.root for step in session.turn.steps}):
        project = session.work_trees.project_at(root)
        with contextlib.suppress(ConfigError):  # That is reported later.
            policies += policies_below(project, project.inside(list(session.turn.first_touches(root))))
    if any(rule.runs_command for policy in policies for rule in policy.rules):
        caller.require()


def run_at_end_of_turn(session: Session, store: Store, policies: Sequence[Policy], seen: ResultObservation) -> None:
    """A config in a folder below counts as the turn found it committed."""

    def allowed(project: Project) -> set[str]:
        if project.root == store.project.root:
            return commands_of(session.policy.trusted)
        return commands_committed_by_humans(project, seen.base or "HEAD", session.project)

    if not session.runaway:
        with session.checking():
            run_commands(seen, policies, lambda: session.tree_now(store), allowed)
    for request in seen.command_requests.values():
        if request.was_cut_short:
            session.unchecked.append(f"`{request.shown}` takes too long for the end of a turn; it runs at the commit")
