"""What a host is told to run, and for which tools."""

from __future__ import annotations

import json
import shlex
from typing import Any

from covenant.hosts.catalog import hosts
from covenant.hosts.registrations import command_key
from covenant.hosts.replies import denial

Json = dict[str, Any]

_HOST_TIMEOUT_SECONDS = 60
_CANNOT_RUN = "Refused: pdks could not run. Ask the human to install it and run pdks doctor."


def generated_group(host: Json, event: str) -> Json:
    """The entry that registers our hook for one event."""
    registration, kind = host["registration"], host["events"][event]
    timeout = registration["timeout"]
    handler = {
        **registration.get("handler", {}),
        "type": "command",
        command_key(host): command(host, kind),
        timeout["key"]: _HOST_TIMEOUT_SECONDS * timeout["per_second"],
        **registration.get(kind, {}),
    }
    matcher = {"matcher": _matcher(host)} if kind in ("before", "after") else {}
    return {**matcher, **(handler if registration.get("flat") else {"hooks": [handler]})}


def command(host: Json, kind: str) -> str:
    """Walks up to the delegator, and calls pdks itself on a branch that has none.

    It holds no machine's path, and no variable of its own: Grok skips a command that names an unset one.
    """
    registration = host["registration"]
    delegator = registration["delegator"]
    walk = f"until [ -s {delegator} ] || [ -e .git ] || [ . -ef .. ] || ! cd -P ..; do :; done"
    if kind == "before":
        refuse = f"echo {shlex.quote(json.dumps(denial(_CANNOT_RUN), separators=(',', ':')))}"
        mode, ending = "", f"case $? in 0) ;; 2) exit 2;; *) {refuse}; echo {_CANNOT_RUN} >&2; exit 2;; esac"
    else:
        mode, ending = " report", "[ $? != 3 ] || exit 2"
    run = f"if [ -s {delegator} ]; then /bin/sh {delegator}{mode}; else pdks hook {host['name']}; fi"
    script = f"{registration.get('enter', '')}{walk}; {run}; {ending}"
    # The user's own shell need not speak POSIX.
    return f"/bin/sh -c {shlex.quote(script)}" if registration.get("login_shell") else script


def _matcher(host: Json) -> str:
    """A host that follows this one's registration needs its tools in the same matcher."""
    followers = [other for other in hosts().values() if other["registration"].get("follows") == host["name"]]
    names = [name for each in (host, *followers) for name in (*each["tools"], _mcp_pattern(each["mcp"]))]
    return f"^({'|'.join(dict.fromkeys(names))})$"


def _mcp_pattern(mcp: Json) -> str:
    return f"{mcp['prefix']}.*" if mcp["prefix"] else f".*{mcp['separator']}.*"
