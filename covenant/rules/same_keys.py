"""The keys that some of a set of data files lack."""

from __future__ import annotations

import os

from covenant.core import jsontext, scopes
from covenant.core.text import MAX_TEXT_BYTES
from covenant.rules.items import Item, Place, Skip, Unjudgeable
from covenant.rules.value_steps import leaf_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from covenant.core.observation import Observation
    from covenant.core.scopes import Scope


def missing_keys(observation: Observation, scope: Scope) -> list[Item]:
    """An item per missing key, placed in the file that lacks it and valued by a file that has it."""
    keys = {path: _keys(observation, path) for path in scopes.admitted(scope, observation.paths())}
    holders = {key: path for path in reversed(keys) for key in keys[path]}
    return [
        Item(key, holder, Place(path, False))
        for path, own in keys.items()
        for key, holder in holders.items()
        if key not in own
    ]


def _keys(observation: Observation, path: str) -> dict[str, None]:
    text = observation.read(path)
    if not isinstance(text, str):
        raise Skip
    stem, suffix = os.path.splitext(os.path.basename(path))
    try:
        data = _parse(text, suffix.lower())
    except ValueError as error:
        raise Unjudgeable("unreadable-data", f"cannot be parsed: {error}", Place(path, False)) from None
    if isinstance(data, dict) and list(data) == [stem.rpartition(".")[2]] and isinstance(data[next(iter(data))], dict):
        data = data[next(iter(data))]  # Locale files often nest everything under their own name.
    return dict.fromkeys(leaf_paths(data)) if isinstance(data, dict) else {}


def _parse(text: str, suffix: str) -> Any:
    if suffix == ".toml":
        import tomllib

        return tomllib.loads(text)
    if suffix in (".yaml", ".yml"):
        from covenant.core.yaml12 import Document

        return _merged(Document(text, MAX_TEXT_BYTES).value)
    return jsontext.loads(text)


def _merged(value: Any) -> Any:
    """With YAML's `<<` keys applied, which most programs that read such files honour."""
    if not isinstance(value, dict):
        return value
    bases = value.get("<<", [])
    merged: dict[str, Any] = {}
    for base in bases if isinstance(bases, list) else [bases]:
        merged |= _merged(base) if isinstance(base, dict) else {}
    return merged | {key: _merged(member) for key, member in value.items() if key != "<<"}
