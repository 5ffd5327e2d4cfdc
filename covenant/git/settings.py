"""The git settings that judging depends on."""

import os

from msgspec import Struct

from covenant.core import files
from covenant.core.folding import EXACT, Folding
from covenant.git.process import fields
from covenant.git.repository import Repository

_FALSE = ("false", "no", "off", "0", "")


class _Remembered(Struct, frozen=True):
    folding: Folding
    variables: dict[str, str]
    sources: dict[str, str]  # Each config file, with its status.


def path_folding(repository: Repository | None, cache: str) -> Folding:
    """What git knows of the file system. It is asked again only when a config file has changed."""
    if repository is None:
        return EXACT
    variables = {name: value for name, value in repository.env.items() if name.startswith(("GIT_CONFIG", "HOME"))}
    known = files.load_state(cache, _Remembered)
    if known and known.variables == variables and all(_status(path) == was for path, was in known.sources.items()):
        return known.folding

    sources = {path: _status(path) for path in _usual_files(repository)}
    listed = fields(repository.start("config", "--list", "--show-origin", "-z").finish() or b"")
    enabled = {}
    for origin, setting in zip(listed[::2], listed[1::2], strict=True):
        key, has_value, value = setting.partition("\n")
        enabled[key] = not has_value or value.lower() not in _FALSE
        if origin.startswith("file:"):
            path = os.path.join(repository.top, origin.removeprefix("file:"))
            sources.setdefault(path, _status(path))
    folding = Folding(enabled.get("core.ignorecase", False), enabled.get("core.precomposeunicode", False))
    files.save_state(cache, _Remembered(folding, variables, sources))
    return folding


def _usual_files(repository: Repository) -> list[str]:
    """Git names only those that exist and hold a setting."""
    personal = [os.path.expanduser(name) for name in ("~/.gitconfig", "~/.config/git/config")]
    return [f"{repository.common_dir}/config", f"{repository.git_dir}/config.worktree", *personal]


def _status(path: str) -> str:
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{status.st_ino} {status.st_size} {status.st_ctime_ns}"
