"""The files through which a host runs our hooks, or can be told not to."""

import os
import re
import tomllib

from covenant.core import jsontext
from covenant.core.errors import Failure
from covenant.core.files import digest, read_bytes
from covenant.hosts.catalog import hook_managers, hosts
from covenant.hosts.model import Host, HostSettings, JsonObject
from covenant.hosts.registrations import gap

STARTER_CONFIG = "polydeukes.config.yaml"
WORKFLOW = ".github/workflows/pdks.yml"

_STRING_OR_COMMENT = r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/'


def guarded_paths() -> list[str]:
    """What no agent may write: relative to the project, below `~/`, or absolute where a variable moves that folder."""
    paths = []
    for host in hosts().values():
        paths.append(host.registration.delegator)
        for name in host.settings.files + host.settings.trust_files:
            paths += [name, *host.settings.relocated(name)]
    return paths


def editor_paths() -> list[str]:
    """The project's settings that agents edit in their ordinary work, and that can also switch hooks off."""
    return [name for host in hosts().values() for name in host.settings.editor_files]


def editor_switches(path: str, text: str) -> list[str] | None:
    """The keys with which this text would switch hooks off. None if the path is none of `editor_paths`."""
    for host in hosts().values():
        for name, keys in host.settings.editor_files.items():
            if f"/{path}".endswith(f"/{name}"):
                settings = _without_comments(text)  # Not parsed, since an editor obeys even a file with faults.
                return [key for key in keys if re.search(rf'"{re.escape(key)}"\s*:\s*false', settings)]
    return None


def installed_paths() -> list[str]:
    """The project's files that some `pdks init` writes or gives lines for, less the hook whose folder git chooses."""
    paths = [STARTER_CONFIG, ".gitignore", WORKFLOW]
    for manager in hook_managers():
        paths += manager.files + [pattern.replace("*", "yml") for pattern in manager.overrides]
    for host in hosts().values():
        registration = host.registration
        paths += [registration.delegator, *registration.files, *registration.documents]
    return paths


def gate_keys(path: str, data: bytes) -> str | None:
    """A text that changes only with what can disarm the gate. None if the path is no host's settings file."""
    host, name = _identify(path)
    if host is None:
        switches = editor_switches(path, data.decode(errors="replace"))
        return None if switches is None else " ".join(switches)
    try:
        document = parse(host, name, data)
    except ValueError:
        return f"unreadable {digest(data)}"
    values: JsonObject = {}
    for pattern in host.settings.keys:
        values |= _select(document, pattern)
    return jsontext.dumps([_canonical(values), _switches(host.settings, document), _mistyped(host.settings, document)])


def disarms(path: str, reader: Host | None = None) -> str | None:
    """Why this settings file, as it is on disk, keeps our hooks from judging a call.

    `reader` is the host to answer for, where that is not the one that the file belongs to.
    """
    path = os.path.abspath(os.path.expanduser(path))
    host, name = _identify(path)
    if host is None:
        return _editor_disarms(path)
    host = reader or host
    try:
        document = parse(host, name, read_bytes(path) or b"")
    except (ValueError, OSError, Failure) as error:
        if name.startswith("~"):  # The user's own file holds no registration, so losing it costs the gate nothing.
            return None
        return f"{path} cannot be read, so {host.title} ignores it: {error}"
    switches = _switches(host.settings, document)
    if switches:
        return f"{path} switches hooks off with {switches[0]}"
    if name not in host.registration.files:
        return None
    mistyped = _mistyped(host.settings, document)
    if mistyped:
        return f"{path} gives {mistyped[0]} a value of the wrong type, so {host.title} ignores the whole file"
    root = path.removesuffix(name)
    problem = _rejected(host, root, name, document) or _dropped(host, root, name, document)
    return problem and f"{path} {problem}"


def _editor_disarms(path: str) -> str | None:
    if not os.path.isfile(path):
        return None
    switches = editor_switches(path, (read_bytes(path) or b"").decode(errors="replace"))
    if not switches:
        return None
    return f"{path} switches the editor's hooks off with {switches[0]}: false"


def _rejected(host: Host, root: str, name: str, document: JsonObject) -> str | None:
    """Why a strict host does not load a file that parses."""
    settings = host.settings
    if not settings.follows_links and os.path.realpath(root + name) != os.path.join(os.path.realpath(root), name):
        return f"lies behind a symbolic link, so {host.title} does not load it"
    events = document.get("hooks")
    if settings.known_events and isinstance(events, dict):
        for event in events:
            if event not in settings.known_events:
                return f"names the unknown event {event}, so {host.title} ignores the whole file"
    return None


def _without_comments(text: str) -> str:
    return re.sub(_STRING_OR_COMMENT, lambda found: found[1] or " ", text, flags=re.DOTALL)


def parse(host: Host, name: str, data: bytes) -> JsonObject:
    """Raises ValueError. An empty file holds no settings."""
    text = data.decode().removeprefix("\ufeff")
    if name.endswith(".toml"):
        return tomllib.loads(text)
    if host.settings.comments:
        text = _without_comments(text)
    if not text.strip():
        return {}
    document = jsontext.loads(text)
    if not isinstance(document, dict):
        raise ValueError("it is not a JSON object")
    return document


def _identify(path: str) -> tuple[Host | None, str]:
    """The host that reads this file, and its name there. A project's files may stand in any folder."""
    path = os.path.expanduser(path)
    names = [(host, name) for host in hosts().values() for name in host.settings.files]
    for host, name in names:
        if name.startswith("~") and path in (os.path.expanduser(name), *host.settings.relocated(name)):
            return host, name
    for host, name in names:
        if f"/{path}".endswith(f"/{name.removeprefix('~/')}"):
            return host, name
    return None, ""


def _dropped(host: Host, root: str, name: str, document: JsonObject) -> str | None:
    """A project without the delegator was never wired, and a private copy is missed only if it was the last."""
    registration = host.registration
    if not os.path.exists(root + registration.delegator) and not (registration.own_file and document):
        return None
    if name != registration.file and not disarms(root + registration.file):
        return None
    return gap(host, document)


def _select(document: JsonObject, pattern: str) -> JsonObject:
    """The values at a dotted key, whose last part may end in `*`."""
    *parents, last = pattern.split(".")
    holder = document
    for parent in parents:
        member = holder.get(parent)
        if not isinstance(member, dict):
            return {}
        holder = member
    keys = [key for key in holder if key == last or (last.endswith("*") and key.startswith(last[:-1]))]
    return {".".join([*parents, key]): holder[key] for key in keys}


def _switches(settings: HostSettings, document: JsonObject) -> list[str]:
    found = []
    for pattern, off in settings.switches.items():
        selected = _select(document, pattern)
        found += [f"{key}: {jsontext.dumps(value)}" for key, value in selected.items() if value in off]
    if settings.disabled_list:
        selected = _select(document, settings.disabled_list)
        found += [key for key, names in selected.items() if "pdks" in str(names)]
    return found


def _mistyped(settings: HostSettings, document: JsonObject) -> list[str]:
    keys = []
    for pattern, sample in settings.types.items():
        keys += [key for key, value in _select(document, pattern).items() if type(value) is not type(sample)]
    return keys


def _canonical(value: object) -> object:
    """With sorted keys, and without the empty members that mean the same as none."""
    if isinstance(value, dict):
        members = ((key, _canonical(value[key])) for key in sorted(value))
        return {key: member for key, member in members if member not in ({}, [])}
    if isinstance(value, list):
        return [_canonical(member) for member in value]
    return repr(value)
