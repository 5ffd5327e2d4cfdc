"""The files that decide which hooks git runs."""

import os

from covenant.core.files import read_bytes, within
from covenant.git.repository import Repository
from covenant.git.settings import GitSettings

GATE_HOOKS = ("pre-commit", "commit-msg", "pre-push")
# Below the common git directory: a script that runs the pdks that last ran `init` in this clone.
REMEMBERED_COMMAND = "pdks/bin/pdks"

_CLIENT_HOOKS = (
    *GATE_HOOKS,
    *"prepare-commit-msg pre-merge-commit pre-rebase pre-auto-gc applypatch-msg pre-applypatch post-applypatch".split(),
    *"post-commit post-checkout post-merge post-rewrite post-index-change reference-transaction".split(),
)


def remembered_command(repository: Repository) -> str | None:
    """The script names it in its second line, after a `#`."""
    lines = (read_bytes(f"{repository.common_dir}/{REMEMBERED_COMMAND}") or b"").split(b"\n")
    if len(lines) < 2 or not lines[1].startswith(b"#/"):
        return None
    return os.fsdecode(lines[1][1:])


def gate_places(repository: Repository, settings: GitSettings, top: str) -> list[str]:
    """The hooks of one of the repository's work trees, the configs that can move them, and the pdks that they run."""
    common = repository.common_dir
    places = [f"{common}/hooks", f"{common}/{REMEMBERED_COMMAND}", *settings.sources]
    if settings.hooks_path in (None, "", os.devnull):
        return places
    folder = os.path.normpath(os.path.join(top, os.path.expanduser(settings.hooks_path)))
    name = os.path.basename(folder)
    # Such a folder also holds the hooks' helpers, as husky's `_` does. One like `scripts` holds ordinary work.
    is_for_hooks = "hook" in name.lower() or name == "_"
    if is_for_hooks and not within(top, folder):
        return [*places, folder]
    return places + [f"{folder}/{hook}" for hook in _CLIENT_HOOKS]
