"""Where git takes a repository's hooks from: a folder, and since 2.54 its config."""

import os
from pathlib import Path

import msgspec

from covenant.git.process import fields
from covenant.git.repository import Repository
from covenant.git.settings import is_true


def hooks_folder(repository: Repository) -> Path:
    """`core.hooksPath` included."""
    answer = repository.ask("config", "--type=path", "core.hooksPath")
    if answer is None:
        return Path(repository.common_dir, "hooks")
    return Path(os.path.normpath(os.path.join(repository.top, answer or "/")))


def is_shared(repository: Repository, folder: Path) -> bool:
    """Whether other repositories may run the hooks in it."""
    real = folder.resolve()
    return not any(real.is_relative_to(place) for place in (*repository.work_trees(), repository.common_dir))


def hooks_path_setting(repository: Repository) -> str | None:
    """The setting as a message names it, with the file that holds it."""
    origin = repository.ask("config", "--show-origin", "-z", "core.hooksPath")
    if origin is None:
        return None
    file = origin.partition("\0")[0].removeprefix("file:")
    return f"core.hooksPath (set in {file})"


class ConfiguredHook(msgspec.Struct):
    """The `hook.NAME.*` settings of one name."""

    name: str
    command: str = ""
    events: list[str] = []
    is_enabled: bool = True


def configured_hooks(repository: Repository, event: str) -> list[ConfiguredHook]:
    hooks: dict[str, ConfiguredHook] = {}
    for setting in fields(repository.start("config", "-z", "--get-regexp", r"^hook\..+\.").finish() or b""):
        key, has_value, value = setting.partition("\n")
        name, _, field = key.removeprefix("hook.").rpartition(".")
        hook = hooks.setdefault(name, ConfiguredHook(name))
        if field == "command":
            hook.command = value
        elif field == "event" and value:
            hook.events.append(value)
        elif field == "event":
            hook.events.clear()
        elif field == "enabled":
            hook.is_enabled = not has_value or is_true(value)
    found = [hook for hook in hooks.values() if event in hook.events]
    if event in hooks and not hooks[event].is_enabled:  # An event's own name switches all of its hooks off.
        return [msgspec.structs.replace(hook, name=event, is_enabled=False) for hook in found]
    return found


def git_version(repository: Repository) -> tuple[int, ...]:
    words = (repository.ask("version") or "").split()
    return tuple(int(number) for number in words[2].split(".")[:2])


def reads_configured_hooks(repository: Repository) -> bool:
    return git_version(repository) >= (2, 54)


def configured_commands(repository: Repository, event: str) -> list[str]:
    """Those that this git will run."""
    commands = [hook.command for hook in configured_hooks(repository, event) if hook.is_enabled]
    return commands if commands and reads_configured_hooks(repository) else []
