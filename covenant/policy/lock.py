"""The lock file, which holds each shared policy so that judging never needs its source."""

from __future__ import annotations

from typing import Any, NamedTuple

import yaml

from covenant.core.text import MAX_TEXT_BYTES, decode
from covenant.core.yaml12 import Document, YamlError
from covenant.policy.discovery import LOCK_NAME
from covenant.policy.layers import Reference, Unavailable

_VERSION = 1
_HEADER = "# Written by `pdks sync`. Commit it; do not edit it.\n"


class Locked(NamedTuple):
    commit: str  # Empty for a local file.
    content: str


def read_lock(data: bytes | None) -> dict[Reference, Locked]:
    if data is None:
        raise Unavailable(f"{LOCK_NAME} is missing; run `pdks sync` and commit it")
    try:
        lock = Document(decode(data) or "", MAX_TEXT_BYTES).value
        if lock["version"] != _VERSION:
            raise Unavailable(f"{LOCK_NAME} was written by a later pdks; upgrade, or run `pdks sync`")
        return {
            Reference(entry.get("from", ""), entry.get("rev", ""), entry["path"]): Locked(
                entry.get("commit", ""), "" + entry["content"]
            )
            for entry in lock["extends"]
        }
    except (YamlError, LookupError, TypeError, AttributeError):
        raise Unavailable(f"{LOCK_NAME} is damaged; run `pdks sync`") from None


class _Dumper(yaml.SafeDumper):
    """Text of several lines is written as a block, so that a reviewer can read its diff. The rest is quoted."""

    def represent_text(self, text: str) -> Any:
        is_key = text in ("version", "extends", "from", "rev", "path", "commit", "content")
        return self.represent_scalar("tag:yaml.org,2002:str", text, "|" if "\n" in text else None if is_key else "'")


_Dumper.add_representer(str, _Dumper.represent_text)


def write_lock(locked: dict[Reference, Locked]) -> bytes:
    entries = [
        {"from": origin, "rev": rev, "path": path, "commit": commit, "content": content}
        if origin
        else {"path": path, "content": content}
        for (origin, rev, path), (commit, content) in locked.items()
    ]
    text = yaml.dump({"version": _VERSION, "extends": entries}, Dumper=_Dumper, sort_keys=False, allow_unicode=True)
    return (_HEADER + text).encode()
