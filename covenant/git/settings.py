"""The git settings that judging depends on."""

import functools
import os

from msgspec import Struct

from covenant.core import files
from covenant.core.folding import Folding
from covenant.git.process import fields
from covenant.git.repository import Repository

_FALSE = ("false", "no", "off", "0", "")
_signature = functools.partial(files.signature, follow_links=True)


class GitSettings(Struct, frozen=True):
    folding: Folding
    trusts_modes: bool
    hooks_path: str | None
    variables: dict[str, str]
    sources: dict[str, str | None]  # Each config file, with its signature.


def git_settings(repository: Repository, cache: str) -> GitSettings:
    """Git is asked again only when a config file has changed."""
    variables = {name: value for name, value in repository.env.items() if name.startswith(("GIT_CONFIG", "HOME"))}
    known = files.load_state(cache, GitSettings)
    if known and known.variables == variables and all(_signature(path) == was for path, was in known.sources.items()):
        return known

    # Git names only the files that exist and hold a setting.
    usual = [f"{repository.common_dir}/config", f"{repository.git_dir}/config.worktree", *machine_configs()]
    sources = {path: _signature(path) for path in usual}
    listed = fields(repository.start("config", "--list", "--show-origin", "-z").finish() or b"")
    values = {}
    for origin, setting in zip(listed[::2], listed[1::2], strict=True):
        key, has_value, value = setting.partition("\n")
        values[key] = value if has_value else "true"
        if origin.startswith("file:"):
            path = os.path.normpath(os.path.join(repository.top, origin.removeprefix("file:")))
            sources.setdefault(path, _signature(path))
            if key.startswith("include") and key.endswith(".path"):  # That file may be empty, or yet to come.
                included = os.path.normpath(os.path.join(os.path.dirname(path), os.path.expanduser(value)))
                sources.setdefault(included, _signature(included))
    folding = Folding(*(is_true(values.get(key, "")) for key in ("core.ignorecase", "core.precomposeunicode")))
    trusts_modes = is_true(values.get("core.filemode", "true"))
    settings = GitSettings(folding, trusts_modes, values.get("core.hookspath"), variables, sources)
    if not os.environ.get(files.READ_ONLY_CACHE):
        files.save_state(cache, settings)
    return settings


def is_true(value: str) -> bool:
    return value.lower() not in _FALSE


def machine_configs() -> list[str]:
    """Git's config files that belong to the user or the system."""
    folder = os.environ.get("XDG_CONFIG_HOME") or "~/.config"
    personal = ["~/.gitconfig", f"{folder}/git/config"]
    if os.environ.get("GIT_CONFIG_GLOBAL"):
        personal = [os.environ["GIT_CONFIG_GLOBAL"]]
    names = [*personal, os.environ.get("GIT_CONFIG_SYSTEM") or "/etc/gitconfig"]
    return [os.path.abspath(os.path.expanduser(name)) for name in names if name != os.devnull]
