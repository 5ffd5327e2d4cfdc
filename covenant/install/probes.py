"""What an audit needs in order to run a project's agent hooks as each host would."""

from __future__ import annotations

import json
import os
from dataclasses import dataclass

from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.hosts.catalog import hosts
from covenant.hosts.registrations import before_event, our_hooks
from covenant.hosts.settings import disarms, parse, registration_files


@dataclass(frozen=True)
class RegisteredCommand:
    """`command` is what the host gives `sh -c` before a tool call, in the project's folder."""

    host: str
    file: str
    command: str
    missing_events: tuple[str, ...]


@dataclass(frozen=True)
class Probe:
    """A hook's stdin, and the variables that the host adds to its environment."""

    payload: bytes
    env: dict[str, str]


def registrations(root: str) -> list[RegisteredCommand]:
    """Ours, in every host's files. A file that cannot be read has none; `disarmed` reports it."""
    found = []
    for name, host in hosts().items():
        for file in registration_files(host):
            try:
                document = parse(host, file, read_bytes(f"{root}/{file}") or b"")
            except (ValueError, OSError, Failure):
                continue
            missing = tuple(event for event in host["events"] if not our_hooks(host, document, event))
            hooks = our_hooks(host, document, before_event(host))
            found += [RegisteredCommand(name, file, hook.command, missing) for hook in hooks]
    return found


def wired_hosts(root: str) -> list[str]:
    """The hosts that have a registration or a delegator in the project."""
    registered = {registration.host for registration in registrations(root)}
    return [
        name
        for name, host in hosts().items()
        if name in registered or os.path.lexists(f"{root}/{host['registration']['delegator']}")
    ]


def disarmed(host: str, root: str) -> list[str]:
    """Each reason why this host's settings, the user's included, would keep it from asking us."""
    description = hosts()[host]
    names = description["settings"]["files"] + description["settings"].get("borrowed_files", [])
    return [why for name in names if (why := disarms(os.path.join(root, os.path.expanduser(name)), description))]


def probe(host: str, root: str, path: str, session: str = "pdks-probe") -> Probe:
    """The event that this host sends before it writes a blank file at `path`."""
    description = hosts()[host]
    text = json.dumps(description["probe"])
    for name, value in {"@SESSION@": session, "@ROOT@": root, "@PATH@": os.path.join(root, path)}.items():
        text = text.replace(name, json.dumps(value)[1:-1])
    # Every host that runs Claude Code's registration also sets Claude Code's variable.
    variables = {description.get("project_variable"), "CLAUDE_PROJECT_DIR"}
    return Probe(text.encode(), {variable: root for variable in variables if variable})
