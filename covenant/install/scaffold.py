"""What every `init` target shares: the project's folder, a starter config and the ignore line."""

import json
import re
import shutil

from covenant.core.errors import ConfigError
from covenant.hosts.settings import STARTER_CONFIG, guarded_paths
from covenant.install.managers import find_manager_config, hooks_folder
from covenant.install.plan import InstallPlan, refuse, template
from covenant.policy.discovery import CONFIG_NAMES, config_name
from covenant.policy.loader import disk_reader, load_policy

ENVIRONMENTS = (".venv", "venv")


def need_pdks(plan: InstallPlan) -> str:
    """How a hook that starts in the project's folder will reach pdks."""
    if shutil.which("pdks"):
        return "pdks"
    for folder in ENVIRONMENTS:
        if shutil.which(plan.root / folder / "bin/pdks"):
            return f"{folder}/bin/pdks"
    raise refuse("a hook could not run pdks: put it on PATH, or install it in this project's .venv")


def scaffold(plan: InstallPlan) -> None:
    if any(plan.read(name) is not None for name in CONFIG_NAMES):
        plan.keep(config_name(plan.read))
        try:
            load_policy(disk_reader(str(plan.root)))
        except ConfigError as error:
            plan.next_steps.append(f"{error.message}, so every check refuses. `pdks explain` lists the faults.")
    else:
        entries = "\n".join(f"  - {_scalar(path)}" for path in _gate_files(plan))
        plan.create(STARTER_CONFIG, template("hooks", "starter.yaml", protected=entries))
        plan.next_steps.append(f"Read {STARTER_CONFIG}, and commit it with the other new files.")
    plan.ignore(".polydeukes/")


def _gate_files(plan: InstallPlan) -> list[str]:
    """The user's own settings are left out: they are guarded anyway, and their place differs between machines."""
    paths = [".git/hooks", ".git/config"]
    if plan.repository:
        folder = hooks_folder(plan.repository)
        managed = find_manager_config(plan.repository)
        if managed:
            paths.append(managed.marker)
        elif folder == plan.root:
            paths.append("pre-commit")
        elif folder.is_relative_to(plan.root):
            paths.append(str(folder.relative_to(plan.root)))
    paths += [".github/workflows", *(path for path in guarded_paths() if path[0] not in "~/")]
    return list(dict.fromkeys(paths))


def _scalar(path: str) -> str:
    return path if re.fullmatch(r"\.?[a-z][\w./-]*[./][\w-]+|\.(?!inf$|nan$)[a-z]+", path) else json.dumps(path)
