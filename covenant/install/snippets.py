"""The lines that make somebody else's hook, or a hook manager, run pdks."""

import json
import re
import shlex

from covenant.git.hooks import REMEMBERED_COMMAND
from covenant.install.managers import ManagerConfig
from covenant.install.merging import nested
from covenant.install.plan import template, yaml_text

# The lines may be committed, so they name no machine's path. A desktop client's PATH is bare.
_PDKS = f'PATH="$PATH:$(git rev-parse --git-common-dir)/{REMEMBERED_COMMAND.removesuffix("/pdks")}" pdks'
_ARGUMENTS = {"pre-commit": "covenant check", "commit-msg": 'check --message "$1"', "pre-push": 'check --push "$@"'}
# Git writes the pushed refs once, and the rest of the script, such as Git LFS, needs them too.
_REREAD_INPUT = 'refs=$(mktemp) && cat >"$refs" && exec <"$refs" 3<"$refs" && rm "$refs" || exit'


def script_lines(hook: str, folder: str, *, only_with: str | None = None) -> str:
    """For the top of a shell script. With `only_with`, they do nothing in a repository that lacks that file."""
    command = _command(hook, folder)
    if folder != ".":
        command = f"({command})"
    lines = [f"{command} || exit"]
    if hook == "pre-push":
        lines = [_REREAD_INPUT, f"{command} <&3 || exit"]
    if only_with:
        file = shlex.quote(only_with)
        condition = f"if [ -e {file} ] || git cat-file -e HEAD:{file} 2>/dev/null; then"
        lines = [condition, *(f"  {line}" for line in lines), "fi"]
    return "".join(f"{line}\n" for line in lines)


def manager_lines(managed: ManagerConfig, hook: str, folder: str) -> str:
    """For a person to add. The entry of a list needs no keys above it."""
    entry = manager_entry(managed, hook, folder)
    if entry.startswith("- "):
        return entry
    return nested(managed.keys(hook), entry)


def manager_entry(managed: ManagerConfig, hook: str, folder: str) -> str:
    manager = managed.manager
    snippet = manager.snippets[hook]
    command = manager.prefix + shlex.join(["sh", "-c", _command(hook, folder)])
    if hook != "pre-commit":
        command = f"{command} -- {manager.arguments.get(hook, '')}".rstrip()
    job = ["pdks", *re.findall(r"\w+", folder)]
    if hook != "pre-commit":
        job.append(hook)
    return template(
        "hooks",
        "managers",
        snippet,
        hook=hook,
        config=managed.marker,
        job="-".join(job),
        takes_file=json.dumps(hook == "commit-msg"),
        command=json.dumps(command, ensure_ascii=False) if snippet.endswith(".toml") else yaml_text(command),
    )


def _command(hook: str, folder: str) -> str:
    """Hooks start at the repository's top, and the check has to start beside the config."""
    command = f"{_PDKS} {_ARGUMENTS[hook]}"
    if folder == ".":
        return command
    # Git names the message's file from the top, and keeps it in its own folder.
    command = command.replace('"$1"', '"$(git rev-parse --git-path "${1##*/}")"')
    return f"cd {shlex.quote(folder)} && {command}"
