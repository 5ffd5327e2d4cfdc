"""The bundled descriptions of agent hosts and of hook managers."""

import functools
from pathlib import Path

import msgspec

from covenant.core.resources import data_path
from covenant.hosts.model import Host, Sender

# Other hosts copy this one's payload, so it is the sender of whatever shows no other signature.
DEFAULT_HOST = "claude-code"


class HookManager(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """A program that runs git's hooks. Its lines go in one of `files`, and `install` then activates them."""

    name: str
    files: list[str]
    install: str
    folder: str | None = None  # For one that keeps a shell script for each hook there, and has none of the below.
    overrides: list[str] = []  # Patterns for a person's own files, which can switch a job off.
    snippets: dict[str, str] = {}  # The template of the entry for each hook,
    keys: list[str] = []  # and the keys that it goes below.
    arguments: dict[str, str] = {}  # How it hands on each hook's arguments.
    prefix: str = ""  # What each command starts with.
    where: str = ""
    signature: str = ""  # A word in each hook that it installs.
    caution: str = ""


@functools.cache
def senders() -> dict[str, Sender]:
    found = {}
    for folder in sorted(Path(data_path("adapters")).iterdir()):
        description = folder / "host.json"
        if description.is_file():
            fields = msgspec.json.decode(description.read_bytes())
            kind = Sender if "wired_as" in fields else Host
            found[folder.name] = msgspec.convert({**fields, "name": folder.name}, kind)
    return found


@functools.cache
def hosts() -> dict[str, Host]:
    """Those that `pdks init` registers."""
    return {name: sender for name, sender in senders().items() if isinstance(sender, Host)}


def hook_managers() -> list[HookManager]:
    index = Path(data_path("hooks", "managers", "index.json"))
    return msgspec.json.decode(index.read_bytes(), type=list[HookManager])
