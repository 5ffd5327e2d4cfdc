"""`pdks init git`: the three hooks, or the lines that whatever is there already needs."""

import os
import shlex
import textwrap
from pathlib import Path

from covenant.core.files import nearest_existing
from covenant.git.hooks import GATE_HOOKS
from covenant.install.finding import remember_pdks, search_script
from covenant.install.hook_reading import calls_pdks, gates
from covenant.install.hook_setup import configured_commands, hooks_folder, hooks_path_setting, is_shared
from covenant.install.managers import ManagerConfig, find_manager_config
from covenant.install.merging import with_entry, with_script_lines
from covenant.install.plan import EXECUTABLE, InstallPlan, refuse, template
from covenant.install.snippets import manager_entry, manager_lines, script_lines
from covenant.policy.discovery import CONFIG_NAMES, config_name

_NOT_GATED = {
    "pre-commit": "Commits are not gated yet",
    "commit-msg": "Commit messages are not gated yet",
    "pre-push": "Pushes are not gated yet",
}


def wire_git(plan: InstallPlan, *, edits_manager: bool = False) -> None:
    repository = plan.need_repository()
    remember_pdks(plan)
    folder = hooks_folder(repository)
    shared = is_shared(repository, folder)
    managed = find_manager_config(repository)
    deferred: list[Path] = []
    for hook in GATE_HOOKS:
        path = folder / hook
        configured = "\n".join(configured_commands(repository, hook))
        if gates(os.fsencode(configured), hook, plan.folder()):
            continue
        plan.renew(path, _script(plan, hook))
        script = plan.read(path)
        if calls_pdks(script, hook):
            _keep_hook(plan, path, shared)
        # Installing a manager into a shared folder would reach every repository. Husky moves to a folder of its own.
        elif managed and (not shared or managed.manager.folder or managed.is_installed(path, script)):
            deferred.append(path)
        elif script is not None:
            plan.keep(path)
            _ask_for_lines(plan, path, "there is another hook", shared)
        else:
            _write_hook(plan, path, shared)
    if managed and deferred:
        for path in deferred if edits_manager else []:
            _add_to_manager(plan, managed, path.name)
        _defer_to(plan, managed, deferred)


def _script(plan: InstallPlan, hook: str) -> str:
    return template(
        "hooks",
        "git-hook.sh",
        hook=hook,
        config_names=" ".join(CONFIG_NAMES),
        find_pdks=search_script(),
        ending=template("hooks", "endings", f"{hook}.sh").rstrip(),
        folder=shlex.quote(plan.folder()),
    )


def _keep_hook(plan: InstallPlan, path: Path, shared: bool) -> None:
    plan.keep(path)
    if not gates(plan.read(path), path.name, plan.folder()):
        _ask_for_lines(plan, path, "the hook checks another folder's policy", shared)
    if not os.access(path, os.X_OK):
        cause = "git skips a hook that is not executable"
        plan.next_steps.append(f"{_NOT_GATED[path.name]}: {cause}. Run: chmod +x {shlex.quote(str(path))}")


def _ask_for_lines(plan: InstallPlan, path: Path, cause: str, shared: bool) -> None:
    config = os.path.normpath(os.path.join(plan.folder(), config_name(plan.read)))
    lines = script_lines(path.name, plan.folder(), only_with=config if shared else None)
    _advise(plan, f"{_NOT_GATED[path.name]}: {cause}. Add this near the top of {path}:", lines)


def _write_hook(plan: InstallPlan, path: Path, shared: bool) -> None:
    repository = plan.need_repository()
    folder = path.parent
    fault = _fault_of(folder, shared)
    if fault:
        setting = hooks_path_setting(repository)
        if setting is None:
            raise refuse(f"git looks for hooks in {folder}, which {fault}")
        raise refuse(f"{setting} sends git to {folder}, which {fault}: correct that setting, or unset it")
    plan.create(path, _script(plan, path.name), EXECUTABLE)
    if shared:
        plan.next_steps.append(
            f"Other repositories may use the hooks in {folder}. They do nothing in one that has no policy."
        )
    elif folder.is_relative_to(repository.common_dir):
        plan.reminders.append("Run `pdks init` once in each other clone: git does not copy hooks.")


def _fault_of(folder: Path, shared: bool) -> str | None:
    if folder.exists() and not folder.is_dir():
        return "is not a folder"
    if shared and not folder.parent.is_dir():  # Such as the host's path, seen from a container.
        return "does not exist on this machine"
    nearest = nearest_existing(str(folder))
    if not os.path.isdir(nearest) or not os.access(nearest, os.W_OK):
        return "cannot be written"
    return None


def _add_to_manager(plan: InstallPlan, managed: ManagerConfig, hook: str) -> None:
    config = Path(plan.need_repository().top, managed.file(hook))
    found = plan.read(config)
    if gates(found, hook, plan.folder()):
        return
    text = (found or b"").decode(errors="surrogateescape")
    if managed.manager.folder:
        merged: str | None = with_script_lines(text, script_lines(hook, plan.folder()))
    else:
        merged = with_entry(config.name, text, managed.keys(hook), manager_entry(managed, hook, plan.folder()))
    if merged:
        plan.write(config, merged.encode(errors="surrogateescape"), EXECUTABLE)


def _defer_to(plan: InstallPlan, managed: ManagerConfig, paths: list[Path]) -> None:
    manager, top = managed.manager, plan.need_repository().top
    missing = []
    for hook in (path.name for path in paths):
        config = Path(top, managed.file(hook))
        if gates(plan.read(config), hook, plan.folder()):
            plan.keep(config)
        else:
            missing.append(hook)
    cause = f"{manager.name} runs the hooks here"
    if manager.folder:
        for hook in missing:
            advice = f"{_NOT_GATED[hook]}: {cause}. Add this at the top of {managed.file(hook)}:"
            _advise(plan, advice, script_lines(hook, plan.folder()))
    elif missing:
        advice = f"{_NOT_GATED[missing[0]]}: {cause}. Add this {manager.where} {managed.marker}:"
        _advise(plan, advice, "\n".join(manager_lines(managed, hook, plan.folder()) for hook in missing))
    absent = [path.name for path in paths if not managed.is_installed(path, plan.read(path))]
    if absent:
        effect = _NOT_GATED[absent[0]]
        if absent == ["commit-msg", "pre-push"]:
            effect = "Commit messages and pushes are not gated yet"
        cause = f"this clone has no {absent[0]} hook from {manager.name}"
        plan.next_steps.append(f"{effect}: {cause}. Run: {manager.install}")
    if manager.caution and (missing or absent):
        plan.next_steps.append(manager.caution)


def _advise(plan: InstallPlan, advice: str, lines: str) -> None:
    plan.next_steps.append(f"{advice}\n\n{textwrap.indent(lines, '  ')}")
