"""What every `init` target shares: the project's folder, a starter config and the ignore line."""

import os

from covenant.core.errors import ConfigError
from covenant.hosts.settings import STARTER_CONFIG, WORKFLOW
from covenant.install.managers import find_manager_config
from covenant.install.plan import InstallPlan, template
from covenant.policy.discovery import CONFIG_NAMES, config_name
from covenant.policy.loader import disk_reader, load_policy


def scaffold(plan: InstallPlan) -> None:
    if any(plan.read(name) is not None for name in CONFIG_NAMES):
        plan.keep(config_name(plan.read))
        try:
            load_policy(disk_reader(str(plan.root)))
        except ConfigError as error:
            plan.next_steps.append(f"{error.message}, so every check refuses. `pdks explain` lists the faults.")
    else:
        plan.create(STARTER_CONFIG, _starter(plan))
        plan.last_step = f"Read {STARTER_CONFIG}, and commit it with the other new files."
    plan.ignore(".polydeukes/")


def _starter(plan: InstallPlan) -> str:
    """Git's hooks and the hosts' settings are left out, since no agent may write them anyway."""
    managed = find_manager_config(plan.repository) if plan.repository else None
    asked = {os.path.dirname(WORKFLOW): "A workflow runs with the project's secrets."}
    if managed:
        asked[managed.marker] = "It decides which checks a commit must pass."
        asked |= dict.fromkeys(managed.manager.overrides, "It can switch a commit's checks off.")

    lines = [f"  - {WORKFLOW}"]
    for name, why in asked.items():
        lines += [f"  - path: {name}", "    enforce: ask", f"    why: {why}"]
    return template("hooks", "starter.yaml", protected="\n".join(lines))
