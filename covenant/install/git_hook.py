"""`pdks init git`: the pre-commit hook, or the lines to add to whatever is there already."""

import os
import re
import shlex
import textwrap
from pathlib import Path

from covenant.install.managers import ManagerConfig, find_manager_config, hooks_folder
from covenant.install.plan import EXECUTABLE, InstallPlan, refuse, template
from covenant.install.scaffold import need_pdks
from covenant.policy.discovery import CONFIG_NAMES

_CALLS_PDKS = re.compile(rb"^[^#\n]*(\bcovenant check\b|\bid\W+pdks\b)", re.MULTILINE)
_FOLDER = re.compile(r"""(?:\bcd\s+|^folder=|^\s*root:\s*)((?:'[^']*'|"[^"]*"|\\.|[^\s;&|)'"])+)""")
_NOT_GATED = "Commits are not gated yet"


def calls_pdks(text: bytes | None) -> bool:
    """Whether a hook, or a hook manager's config, runs the check."""
    return bool(text and _CALLS_PDKS.search(text))


def _gates(text: bytes | None, folder: str) -> bool:
    """Whether it runs the check in this folder, which is named from the repository's top."""
    lines = [line for line in os.fsdecode(text or b"").splitlines() if not line.lstrip().startswith("#")]
    checked = []
    current = "."
    ids = 0
    for line in lines:
        here = _folder_named(line)
        if re.match(r"[^#]*\bcovenant check\b", line):
            checked.append(here or current)
        elif calls_pdks(os.fsencode(line)):
            ids += 1
        elif here and _only_changes_folder(line):
            current = here
    # A manager's hook that has an id and no command is the published one, which runs at the top.
    return folder in checked or (folder == "." and ids > len(checked))


def _folder_named(line: str) -> str | None:
    """The last one that the line enters, unless a variable names it."""
    names = _FOLDER.findall(_unwrapped(line))
    literal = [name for name in names if "$" not in name or name.startswith("'")]
    if not literal:
        return None
    return os.path.normpath("".join(_words(literal[-1])))


def _only_changes_folder(line: str) -> bool:
    rest = _FOLDER.sub("", line).partition("|| exit")[0]
    return not re.search(r"[;&|]", rest)


def _unwrapped(line: str) -> str:
    """The script of an `sh -c`, or else the line."""
    rest = line.partition("sh -c ")[2]
    words = _words(rest) or _words(rest.rstrip('"'))
    return words[0] if words else line


def _words(text: str) -> list[str]:
    try:
        return shlex.split(text)
    except ValueError:
        return []


def wire_git(plan: InstallPlan) -> None:
    repository = plan.need_repository()
    command = _command(plan)
    hook = hooks_folder(repository) / "pre-commit"
    managed = find_manager_config(repository)
    plan.renew(hook, _script(plan))
    script = plan.read(hook)
    if calls_pdks(script):
        plan.keep(hook)
        if not _gates(script, plan.folder()):
            advice = f"{_NOT_GATED}: the hook checks another folder's policy. Add this near the top of {hook}:"
            plan.next_steps.append(_with_snippet(plan, advice, "script.sh", command))
        if not os.access(hook, os.X_OK):
            plan.next_steps.append(f"{_NOT_GATED}: git skips a hook that is not executable. Run: chmod +x {hook}")
    elif managed:
        _defer_to(plan, managed, command, installed=script is not None)
    elif script is not None:
        plan.keep(hook)
        advice = f"{_NOT_GATED}: there is another hook. Add this near the top of {hook}:"
        plan.next_steps.append(_with_snippet(plan, advice, "script.sh", command))
    else:
        _write_hook(plan, hook)


def _script(plan: InstallPlan) -> str:
    return template("hooks", "pre-commit.sh", folder=shlex.quote(plan.folder()), config_names=" ".join(CONFIG_NAMES))


def _write_hook(plan: InstallPlan, hook: Path) -> None:
    repository = plan.need_repository()
    if hook.parent.exists() and not hook.parent.is_dir():
        raise refuse(f"git looks for hooks in {hook.parent}, which is not a folder: check core.hooksPath")
    plan.create(hook, _script(plan), EXECUTABLE)
    if hook.is_relative_to(repository.common_dir):
        plan.next_steps.append("Run `pdks init git` once in each other clone: git does not copy hooks.")
    elif not hook.is_relative_to(repository.top):
        plan.next_steps.append(f"Check that you want this hook in every repository that uses {hook.parent}.")


def _defer_to(plan: InstallPlan, managed: ManagerConfig, command: str, installed: bool) -> None:
    manager = managed.manager
    config = Path(plan.need_repository().top, managed.file)
    if _gates(plan.read(config), plan.folder()):
        plan.keep(config)
    else:
        advice = f"{_NOT_GATED}: {manager.name} runs the hooks here. Add this {manager.where} {managed.file}:"
        plan.next_steps.append(_with_snippet(plan, advice, manager.snippet, command))
    if not installed:
        plan.next_steps.append(f"{_NOT_GATED}: this clone has no hook from {manager.name}. Run: {manager.install}")


def _command(plan: InstallPlan) -> str:
    """Hooks start at the repository's top, and the check has to start beside the config."""
    check, folder = f"{need_pdks(plan)} covenant check", plan.folder()
    return check if folder == "." else shlex.join(["sh", "-c", f"cd {shlex.quote(folder)} && {check}"])


def _with_snippet(plan: InstallPlan, advice: str, snippet: str, command: str) -> str:
    job = "-".join(["pdks", *re.findall(r"\w+", plan.folder())])
    return f"{advice}\n\n{textwrap.indent(template('hooks', 'managers', snippet, job=job, command=command), '  ')}"
