"""The files through which a host runs our hooks, or can be told not to."""

from __future__ import annotations

import os

from covenant.core import jsontext
from covenant.core.errors import Failure
from covenant.core.files import digest, read_bytes
from covenant.hosts.catalog import hook_managers, hosts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from covenant.hosts.catalog import Json

STARTER_CONFIG = "polydeukes.config.yaml"
WORKFLOW = ".github/workflows/pdks.yml"


def guarded_paths() -> list[str]:
    """What no agent may write: relative to the project, below `~/`, or absolute where a variable moves that folder."""
    paths = []
    for host in hosts().values():
        settings = host["settings"]
        paths.append(host["registration"]["delegator"])
        for name in settings["files"] + settings.get("trust_files", []):
            paths += [name, *_relocated(settings, name)]
    return paths


def installed_paths() -> list[str]:
    """The project's files that some `pdks init` writes or gives lines for, less the hook whose folder git chooses."""
    paths = [STARTER_CONFIG, ".gitignore", WORKFLOW, *(file for each in hook_managers() for file in each["files"])]
    for host in hosts().values():
        registration = host["registration"]
        paths += [registration["delegator"], *registration_files(host), *registration.get("documents", ())]
    return paths


def registration_files(host: Json) -> list[str]:
    return [host["registration"][key] for key in ("file", "private_copy") if key in host["registration"]]


def gate_keys(path: str, data: bytes) -> str | None:
    """A text that changes only with what can disarm the gate. None if the path is no host's settings file."""
    host, name = _identify(path)
    if host is None:
        return None
    try:
        document = parse(host, name, data)
    except ValueError:
        return f"unreadable {digest(data)}"
    settings = host["settings"]
    values = {key: value for pattern in settings["keys"] for key, value in _select(document, pattern)}
    return jsontext.dumps([_canonical(values), _switches(settings, document), _mistyped(settings, document)])


def disarms(path: str, reader: Json | None = None) -> str | None:
    """Why this settings file, as it is on disk, keeps our hooks from judging a call.

    `reader` is the host to answer for, where that is not the one that the file belongs to.
    """
    path = os.path.abspath(os.path.expanduser(path))
    host, name = _identify(path)
    if host is None:
        return None
    host = reader or host
    try:
        document = parse(host, name, read_bytes(path) or b"")
    except (ValueError, OSError, Failure) as error:
        # The user's own file holds no registration of ours, so losing it costs the gate nothing.
        return f"{path} cannot be read, so {host['title']} ignores it: {error}" if name[0] != "~" else None
    if switches := _switches(host["settings"], document):
        return f"{path} switches hooks off with {switches[0]}"
    if name not in registration_files(host):
        return None
    if mistyped := _mistyped(host["settings"], document):
        return f"{path} gives {mistyped[0]} a value of the wrong type, so {host['title']} ignores the whole file"
    problem = _dropped(host, path.removesuffix(name), name, document)
    return problem and f"{path} {problem}"


def parse(host: Json, name: str, data: bytes) -> Json:
    """Raises ValueError. An empty file holds no settings."""
    text = data.decode().removeprefix("\ufeff")
    if name.endswith(".toml"):
        import tomllib

        return tomllib.loads(text)
    if host["settings"].get("comments") and ("//" in text or "/*" in text):
        import re

        text = re.sub(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', lambda found: found[1] or " ", text, flags=re.DOTALL)
    document = jsontext.loads(text) if text.strip() else {}
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


def _relocated(settings: Json, name: str) -> list[str]:
    """Where a file of the user's is when the environment moves the host's folder."""
    moves = ((os.environ.get(variable), usual) for variable, usual in settings.get("home_variables", {}).items())
    return [os.path.abspath(moved + name[len(usual) :]) for moved, usual in moves if moved and name.startswith(usual)]


def _identify(path: str) -> tuple[Json | None, str]:
    """The host that reads this file, and its name there. A project's files may stand in any folder."""
    path = os.path.expanduser(path)
    names = [(host, name) for host in hosts().values() for name in host["settings"]["files"]]
    for host, name in names:
        if name[0] == "~" and path in (os.path.expanduser(name), *_relocated(host["settings"], name)):
            return host, name
    return next(((host, name) for host, name in names if f"/{path}".endswith(f"/{name.lstrip('~/')}")), (None, ""))


def _dropped(host: Json, root: str, name: str, document: Json) -> str | None:
    """A project without the delegator was never wired, and a private copy is missed only if it was the last."""
    from covenant.hosts.registrations import gap

    registration = host["registration"]
    if not os.path.exists(root + registration["delegator"]) and not (registration.get("own_file") and document):
        return None
    if name != registration["file"] and not disarms(root + registration["file"]):
        return None
    return gap(host, document)


def _select(document: Json, pattern: str) -> list[tuple[str, Any]]:
    """The values at a dotted key, whose last part may end in `*`."""
    *parents, last = pattern.split(".")
    holder: Any = document
    for parent in parents:
        holder = holder.get(parent) if isinstance(holder, dict) else None
    if not isinstance(holder, dict):
        return []
    keys = [key for key in holder if key == last or (last[-1] == "*" and key.startswith(last[:-1]))]
    return [(".".join([*parents, key]), holder[key]) for key in keys]


def _switches(settings: Json, document: Json) -> list[str]:
    found = [
        f"{key}: {jsontext.dumps(value)}"
        for pattern, off in settings["switches"].items()
        for key, value in _select(document, pattern)
        if value in off
    ]
    listed = _select(document, settings["disabled_list"]) if "disabled_list" in settings else []
    return found + [key for key, names in listed if "pdks" in str(names)]


def _mistyped(settings: Json, document: Json) -> list[str]:
    samples = settings.get("types", {})
    return [key for key in samples for _, value in _select(document, key) if type(value) is not type(samples[key])]


def _canonical(value: object) -> object:
    """With sorted keys, and without the empty members that mean the same as none."""
    if isinstance(value, dict):
        members = ((key, _canonical(value[key])) for key in sorted(value))
        return {key: member for key, member in members if member not in ({}, [])}
    return [_canonical(member) for member in value] if isinstance(value, list) else repr(value)
