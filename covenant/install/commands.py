"""What a host is told to run, and for which tools."""

import shlex

from covenant.hosts.catalog import hosts
from covenant.hosts.model import EventKind, Host, JsonObject, McpNaming, Trait

EVERY_TOOL = ".*"
_HOST_TIMEOUT_SECONDS = 60
_CANNOT_RUN = "pdks could not run. Ask the human to run pdks doctor."


def generated_group(host: Host, event: str) -> JsonObject:
    """The entry that registers our hook for one event."""
    registration = host.registration
    kind = host.events[event]
    seconds = registration.timeout.limits.get(event, _HOST_TIMEOUT_SECONDS)
    handler = {
        **registration.handler,
        "type": "command",
        registration.command_key: command(host, kind),
        registration.timeout.key: seconds * registration.timeout.per_second,
    }
    if kind is EventKind.BEFORE:
        handler |= registration.before
    group: JsonObject = {}
    if kind in (EventKind.BEFORE, EventKind.AFTER):
        group["matcher"] = _matcher(host, kind)
    if registration.flat:
        return group | handler
    return group | {"hooks": [handler]}


def command(host: Host, kind: EventKind) -> str:
    """Walks up to the delegator, and calls pdks itself on a branch that has none.

    It holds no machine's path, and no variable of its own: Grok skips a command that names an unset one.
    """
    delegator = host.registration.delegator
    walk = f"until [ -s {delegator} ] || [ -e .git ] || [ . -ef .. ] || ! cd -P ..; do :; done"
    if kind == EventKind.BEFORE:
        mode = ""
        ending = f" || {{ [ $? = 2 ] || echo {_CANNOT_RUN} >&2; exit 2; }}"
    else:
        mode = " report"
        ending = "; [ $? != 3 ] || exit 2"
    run = f"if [ -s {delegator} ]; then /bin/sh {delegator}{mode}; else pdks hook {host.name}; fi"
    script = f"{host.registration.enter}{walk}; {run}{ending}"
    if host.registration.login_shell:  # That shell need not speak POSIX, and a here-document reaches one command.
        return f"/bin/sh -c {shlex.quote(script)}"
    return script


def followers(host: Host) -> list[Host]:
    """The hosts that run this one's registration too."""
    return [other for other in hosts().values() if other.registration.follows == host.name]


def _matcher(host: Host, kind: EventKind) -> str:
    """A rule can be about any tool, but only a writer has a result to check. A follower's tools go in the same one."""
    if kind is EventKind.BEFORE or Trait.LATE_ADVICE in host.traits:
        return EVERY_TOOL
    names = []
    for each in (host, *followers(host)):
        names += [*each.writing_tools, _mcp_pattern(each.mcp)]
    return f"^({'|'.join(dict.fromkeys(names))})$"


def _mcp_pattern(mcp: McpNaming) -> str:
    return f"{mcp.prefix}.*" if mcp.prefix else f".*{mcp.separator}.*"
