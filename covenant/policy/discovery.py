"""The names of a policy's files, and finding them."""

import os
from collections.abc import Callable

from covenant.core.errors import ConfigError
from covenant.core.files import ancestors

CONFIG_NAMES = ("polydeukes.config.yaml", "polydeukes.config.yml", "polydeukes.config.json")
LOCK_NAME = "polydeukes.lock.yaml"
PACKS_FOLDER = os.path.join(os.path.dirname(__file__), "packs")


def has_config(folder: str) -> bool:
    return any(os.access(f"{folder}/{name}", os.F_OK, follow_symlinks=False) for name in CONFIG_NAMES)


def find_root(start: str, top: str | None) -> str | None:
    """The nearest folder with a config, from `start` up to the repository's top."""
    for folder in ancestors(os.path.realpath(start)):
        if has_config(folder):
            return folder
        if folder == top:
            break
    return None


def config_name(read: Callable[[str], bytes | None]) -> str:
    names = [name for name in CONFIG_NAMES if read(name) is not None]
    if not names:
        raise missing_config()
    if len(names) > 1:
        raise ConfigError("config-invalid", f"there is more than one config: {' and '.join(names)}; keep one")
    return names[0]


def missing_config() -> ConfigError:
    return ConfigError("config-missing", f"no {CONFIG_NAMES[0]} (in lower case) here or above; `pdks init` writes one")
