"""The lock file, which holds each shared policy so that judging never needs its source."""

import msgspec
import yaml
from msgspec import Struct

from covenant.core.text import MAX_TEXT_BYTES, decode
from covenant.core.yaml12 import Document, YamlError
from covenant.policy.discovery import LOCK_NAME
from covenant.policy.layers import Reference, Unavailable

_VERSION = 1
_HEADER = "# Written by `pdks sync`. Commit it; do not edit it.\n"
_KEYS = ("version", "extends", "from", "rev", "path", "commit", "content")


class Locked(Struct, frozen=True):
    commit: str  # Empty for a local file.
    content: str


class _LockEntry(Struct, frozen=True, kw_only=True, omit_defaults=True):
    origin: str = msgspec.field(name="from", default="")
    rev: str = ""
    path: str
    commit: str = ""
    content: str


def read_lock(data: bytes | None) -> dict[Reference, Locked]:
    if data is None:
        raise Unavailable(f"{LOCK_NAME} is missing; run `pdks sync` and commit it")
    try:
        lock = Document(decode(data) or "", MAX_TEXT_BYTES).value
        if lock["version"] != _VERSION:
            raise Unavailable(f"{LOCK_NAME} was written by a later pdks; upgrade, or run `pdks sync`")
        entries = msgspec.convert(lock["extends"], list[_LockEntry])
    except (YamlError, LookupError, TypeError, msgspec.ValidationError):
        raise Unavailable(f"{LOCK_NAME} is damaged; run `pdks sync`") from None
    return {Reference(each.origin, each.rev, each.path): Locked(each.commit, each.content) for each in entries}


class _Dumper(yaml.SafeDumper):
    """Text of several lines is written as a block, so that a reviewer can read its diff. Other values are quoted."""

    def represent_text(self, text: str) -> yaml.ScalarNode:
        style = None
        if "\n" in text:
            style = "|"
        elif text not in _KEYS:
            style = "'"
        return self.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _Dumper.represent_text)


def write_lock(locked: dict[Reference, Locked]) -> bytes:
    entries = [
        _LockEntry(origin=where.origin, rev=where.rev, path=where.path, commit=file.commit, content=file.content)
        for where, file in locked.items()
    ]
    lock = {"version": _VERSION, "extends": msgspec.to_builtins(entries)}
    text = yaml.dump(lock, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    return (_HEADER + text).encode()
