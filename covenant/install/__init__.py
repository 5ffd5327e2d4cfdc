"""`pdks init`: wiring the gate into git, a forge or an agent host."""

from covenant.core.errors import Failure
from covenant.git.project import locate
from covenant.hosts.catalog import hosts, senders
from covenant.install.agents import wire_agent
from covenant.install.earlier import REMOVE_THEM, earlier_hooks
from covenant.install.git_hook import wire_git
from covenant.install.github import wire_github
from covenant.install.in_use import targets_in_use
from covenant.install.plan import InstallPlan
from covenant.install.probes import disarmed
from covenant.install.scaffold import scaffold

__all__ = ["run_init", "targets"]

_NO_AGENT = "No coding agent was found in the project. To add one: `pdks init claude-code`, or see `pdks help init`.\n"


def targets() -> list[str]:
    return ["git", "github", *senders()]


def run_init(target: str | None, cwd: str) -> tuple[str, str]:
    """Wire one target, or all that the project uses. Returns the list of files, and what is left to do.

    Only the latter adds to a hook manager's config. Raises Failure, with nothing written, if any part cannot be done.
    """
    if target is not None and target not in targets():
        raise Failure("usage", f"there is no init target {target!r}; choose from {', '.join(targets())}")
    if target in senders():
        target = senders()[target].wired_as or target
    try:
        project = locate(cwd)
        chosen = [target] if target else targets_in_use(project)
        plan = InstallPlan(project)
        scaffold(plan)
        for name in chosen:
            if name == "git":
                wire_git(plan, edits_manager=target is None)
            elif name == "github":
                wire_github(plan)
            else:
                wire_agent(plan, hosts()[name])
        earlier = earlier_hooks(project.root, project.repository)
        plan.carry_out()
    except OSError as error:
        raise Failure("init-failed", f"{error.filename}: {error.strerror}; nothing was written") from None
    if earlier:
        plan.next_steps.append(f"{earlier}. {REMOVE_THEM}")
    for name in filter(hosts().__contains__, chosen):
        plan.next_steps += [f"The agent is not gated yet: {why}." for why in disarmed(name, project.root)]
    if target:
        plan.next_steps += plan.reminders
    files = plan.list_files(cwd)
    if not target and plan.last_step and not any(name in hosts() for name in chosen):
        files += _NO_AGENT
    return files, plan.list_steps()
