"""Why git would not run pdks from one of its hooks, as far as files and settings tell."""

import os
import shlex
from collections.abc import Iterator
from pathlib import Path

from covenant.audit.doctor.diagnosis import Diagnosis, Health
from covenant.core import files
from covenant.git.project import Project
from covenant.git.repository import Repository
from covenant.install.earlier import REMOVE_THEM, earlier_hooks
from covenant.install.finding import KEEP_FROM_UV, uv_would_remove
from covenant.install.hook_reading import calls_pdks
from covenant.install.hook_setup import (
    configured_commands,
    configured_hooks,
    hooks_folder,
    hooks_path_setting,
    reads_configured_hooks,
)
from covenant.install.managers import find_manager_config
from covenant.policy.model import Policy
from covenant.rules.subject import SubjectKind

NOT_GATED = "commits are not gated"
SUBJECT = "git"
_INIT = "Run `pdks init git`."


def skipped_hook(git: Repository, hook: Path, name: str) -> Diagnosis:
    """A pre-commit hook that was set up and is out of git's sight is broken. One that never was is a choice."""
    if hook.is_file():
        return _broken(f"git skips {name}, which is not executable", f"Run `chmod +x {shlex.quote(name)}`.")
    for configured in configured_hooks(git, hook.name):
        if calls_pdks(os.fsencode(configured.command), hook.name):
            if reads_configured_hooks(git):
                return _broken(f"hook.{configured.name}.enabled switches the pdks hook off", "Unset that in git.")
            return _broken(f"this git ignores hook.{configured.name} in its config, which needs git 2.54", _INIT)

    setting = hooks_path_setting(git)
    moved = f"{setting} sends git to {hook.parent}"
    is_stale = setting is not None and not hook.parent.is_dir()
    if is_stale:
        moved += ", which is no folder on this machine"
    managed = find_manager_config(git)
    if managed and calls_pdks(files.read_bytes(f"{git.top}/{managed.file(hook.name)}"), hook.name):
        manager = managed.manager
        message = f"{managed.file(hook.name)} runs pdks, but this clone has no hook from {manager.name}"
        if setting is None:
            return _broken(message, f"Run `{manager.install}`.")
        return _broken(f"{message}: {moved}", f"Run `{manager.install}`." if manager.folder else _INIT)
    fix = "Correct or unset core.hooksPath, then run `pdks init git`." if is_stale else _INIT
    if calls_pdks(files.read_bytes(f"{git.common_dir}/hooks/{hook.name}"), hook.name):
        return _broken(f"git skips the pdks hook, because {moved}", fix)
    if os.path.lexists(hook):
        return _broken(
            f"git skips {name}, which is neither a file nor a link to one", "Remove it, and run `pdks init git`."
        )
    if managed and setting is None:  # Here `init` writes no hook, so running it again would change nothing.
        fix = f"Add the lines that `pdks init git` prints to {managed.file(hook.name)}, "
        fix += f"and run `{managed.manager.install}`."
    cause = moved if is_stale else f"there is no {name}"
    return Diagnosis(Health.WARNING, SUBJECT, f"{NOT_GATED}: {cause}", fix)


def _broken(message: str, fix: str) -> Diagnosis:
    return Diagnosis(Health.BROKEN, SUBJECT, message, fix)


def missing_hooks(git: Repository, policy: Policy, *, gates_commits: bool) -> Iterator[Diagnosis]:
    """The two beside pre-commit. They are read and not tried, since a push's hook often runs the whole test suite."""
    on_messages = [rule.label for rule in policy.rules if rule.subject_kind is SubjectKind.MESSAGE]
    if on_messages and not _runs_pdks(git, "commit-msg"):
        message = f"no commit-msg hook runs pdks, so a commit is not held to {', '.join(on_messages)}"
        yield Diagnosis(Health.WARNING, SUBJECT, message, _how_to_add(git, "commit-msg"))
    if gates_commits and policy.rules and not _runs_pdks(git, "pre-push"):
        message = "no pre-push hook runs pdks, so what a rebase or a cherry-pick made can leave unjudged"
        yield Diagnosis(Health.WARNING, SUBJECT, message, _how_to_add(git, "pre-push"))


def _how_to_add(git: Repository, hook: str) -> str:
    managed = find_manager_config(git)
    if managed and calls_pdks(files.read_bytes(f"{git.top}/{managed.file(hook)}"), hook):
        return f"Run `{managed.manager.install}`."
    return _INIT


def _runs_pdks(git: Repository, hook: str) -> bool:
    texts: list[bytes | None] = [os.fsencode(command) for command in configured_commands(git, hook)]
    path = hooks_folder(git) / hook
    if path.is_file() and os.access(path, os.X_OK):
        script = files.read_bytes(str(path))
        texts.append(script)
        managed = find_manager_config(git)
        if managed and managed.is_installed(path, script):
            texts.append(files.read_bytes(f"{git.top}/{managed.file(hook)}"))
    return any(calls_pdks(text, hook) for text in texts)


def check_installation(project: Project) -> Iterator[Diagnosis]:
    earlier = earlier_hooks(project.root, project.repository)
    if earlier:
        yield Diagnosis(Health.WARNING, "install", earlier, REMOVE_THEM)
    risk = uv_would_remove(project.root)
    if risk:
        yield Diagnosis(Health.WARNING, "install", risk, KEEP_FROM_UV)
