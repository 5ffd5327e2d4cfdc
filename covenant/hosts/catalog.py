"""The hosts that `adapters/` describes. `docs/hosts.md` explains the keys of a `host.json`."""

from __future__ import annotations

from covenant.core import jsontext
from covenant.core.errors import Failure
from covenant.core.files import names_in, read_bytes
from covenant.core.resources import data_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    Json = dict[str, Any]

# Other hosts copy this one's payload, so it is the sender of whatever shows no other signature.
DEFAULT_HOST = "claude-code"

_hosts: dict[str, Json] = {}


def hosts() -> dict[str, Json]:
    """Every host's description, by name."""
    if not _hosts:
        folder = data_path("adapters")
        for name in names_in(folder):
            if data := read_bytes(f"{folder}/{name}/host.json"):
                _hosts[name] = {"name": name, **jsontext.loads(data.decode())}
    return _hosts


def hook_managers() -> list[Json]:
    """The programs that run git's hooks from a config of their own."""
    return list(jsontext.loads((read_bytes(data_path("hooks", "managers", "index.json")) or b"").decode()))


def fits(fields: Json, signature: Json) -> bool:
    """In a signature `true` asks for a field, `false` for its absence, and a list for one of its values."""
    for key, wanted in signature.items():
        if not ((key in fields) == wanted if isinstance(wanted, bool) else fields.get(key) in wanted):
            return False
    return True


def fits_any(fields: Json, signatures: list[Json]) -> bool:
    return any(fits(fields, signature) for signature in signatures)


def bad_payload(cause: str) -> Failure:
    return Failure("bad-payload", f"the hook's payload {cause}")
