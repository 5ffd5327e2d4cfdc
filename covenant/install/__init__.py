"""`pdks init`: wiring the gate into git, a forge or an agent host."""

from covenant.core.errors import Failure
from covenant.git.project import locate
from covenant.hosts.catalog import hosts
from covenant.install.agents import wire_agent
from covenant.install.git_hook import wire_git
from covenant.install.github import wire_github
from covenant.install.plan import InstallPlan
from covenant.install.probes import disarmed
from covenant.install.scaffold import scaffold

__all__ = ["run_init", "targets"]

_WIRINGS = {"git": wire_git, "github": wire_github}


def targets() -> list[str]:
    return [*_WIRINGS, *hosts()]


def run_init(target: str, cwd: str) -> str:
    """The report to print. Raises Failure, with nothing written, if any part cannot be done."""
    if target not in targets():
        raise Failure("usage", f"there is no init target {target!r}; choose from {', '.join(targets())}")
    try:
        plan = InstallPlan(locate(cwd))
        scaffold(plan)
        if target in _WIRINGS:
            _WIRINGS[target](plan)
        else:
            wire_agent(plan, hosts()[target])
        plan.carry_out()
    except OSError as error:
        raise Failure("init-failed", f"{error.filename}: {error.strerror}; nothing was written") from None
    if target in hosts():
        plan.next_steps += [f"The agent is not gated yet: {why}." for why in disarmed(target, str(plan.root))]
    return plan.report(cwd)
