"""What an audit needs in order to run a project's agent hooks as each host would."""

import json
import os

import msgspec

from covenant.core.errors import Failure
from covenant.core.files import read_bytes
from covenant.hosts.catalog import hosts
from covenant.hosts.model import filled
from covenant.hosts.registrations import our_hooks
from covenant.hosts.settings import disarms, parse


class RegisteredCommand(msgspec.Struct, frozen=True):
    """`command` is what the host gives `sh -c` before a tool call, in the project's folder."""

    host: str
    file: str
    command: str
    missing_events: tuple[str, ...]
    misses_readers: bool  # Its file has no matcher of ours for some reading tool,
    misses_tools: bool  # or none for every tool.


class ProbeCall(msgspec.Struct, frozen=True):
    """A hook's stdin, and the variables that the host adds to its environment."""

    payload: bytes
    env: dict[str, str]


def registrations(root: str) -> list[RegisteredCommand]:
    """Ours, in every host's files. A file that cannot be read has none; `disarmed` reports it."""
    found = []
    for name, host in hosts().items():
        for file in host.registration.files:
            try:
                document = parse(host, file, read_bytes(f"{root}/{file}") or b"")
            except (ValueError, OSError, Failure):
                continue
            missing = tuple(event for event in host.events if not our_hooks(host, document, event))
            hooks = our_hooks(host, document, host.before_event)
            misses_readers = not all(any(hook.matches(tool) for hook in hooks) for tool in host.tools)
            misses_tools = not any(hook.reaches_every_tool for hook in hooks)
            for hook in hooks:
                found.append(RegisteredCommand(name, file, hook.command, missing, misses_readers, misses_tools))
    return found


def wired_hosts(root: str) -> list[str]:
    """The hosts that have a registration or a delegator in the project."""
    registered = {registration.host for registration in registrations(root)}
    return [
        name
        for name, host in hosts().items()
        if name in registered or os.path.lexists(f"{root}/{host.registration.delegator}")
    ]


def disarmed(name: str, root: str) -> list[str]:
    """Each reason why this host's settings, the user's included, would keep it from asking us."""
    host = hosts()[name]
    files = [*host.settings.files, *host.settings.borrowed_files, *host.settings.editor_files]
    reasons = [disarms(os.path.join(root, os.path.expanduser(file)), host) for file in files]
    return [reason for reason in reasons if reason]


def probe(name: str, root: str, path: str, session: str = "pdks-probe") -> ProbeCall:
    """The event that this host sends before it writes a blank file at `path`."""
    host = hosts()[name]
    payload = filled(host.probe, session=session, root=root, path=os.path.join(root, path))
    # Every host that runs Claude Code's registration also sets Claude Code's variable.
    env = {"CLAUDE_PROJECT_DIR": root}
    if host.project_variable:
        env[host.project_variable] = root
    return ProbeCall(json.dumps(payload).encode(), env)
