"""The keys that some of a set of data files lack."""

from __future__ import annotations

import os
import re

from covenant.core import jsontext, scopes
from covenant.core.text import MAX_TEXT_BYTES
from covenant.rules.items import Item, Place, Unjudgeable
from covenant.rules.value_steps import leaf_paths

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from covenant.core.observation import Observation
    from covenant.core.scopes import Scope

_SUFFIXES = (".json", ".yaml", ".yml", ".toml")


def missing_keys(observation: Observation, scope: Scope) -> list[Item]:
    """An item per missing key, placed in the file that lacks it and valued by a file that has it."""
    paths = scopes.admitted(scope, observation.paths())
    # Beside data files a pattern can catch a README. With none of them, it must mean JSON under another suffix.
    documents = {
        path: _read(observation, path) for path in [each for each in paths if each.lower().endswith(_SUFFIXES)] or paths
    }
    if _are_under_own_names(documents):
        documents = {path: next(iter(data.values())) for path, data in documents.items()}
    keys = {path: dict.fromkeys(leaf_paths(data)) for path, data in documents.items()}
    holders = {key: path for path in reversed(keys) for key in keys[path]}
    return [
        Item(key, holder, Place(path, False))
        for path, own in keys.items()
        for key, holder in holders.items()
        if key not in own
    ]


def _read(observation: Observation, path: str) -> dict[str, Any]:
    text = observation.read(path)
    try:
        if not isinstance(text, str):
            raise ValueError("it is not text")
        data = _parse(text, os.path.splitext(path)[1].lower())
    except ValueError as error:
        raise Unjudgeable("unreadable-data", f"cannot be parsed: {error}", Place(path, False)) from None
    if isinstance(data, list):
        return {str(position): member for position, member in enumerate(data)}
    if data is not None and not isinstance(data, dict):
        raise Unjudgeable("unreadable-data", "has no keys to compare: it holds one plain value", Place(path, False))
    return data or {}


def _are_under_own_names(documents: dict[str, dict[str, Any]]) -> bool:
    """Locale files often nest everything so, as `en:` in `en.yml`, `devise.en.yml`, `app_en.yml` or `en/app.yml`."""
    for path, data in documents.items():
        if len(data) != 1:
            return False
        ((key, inner),) = data.items()
        if not isinstance(inner, dict) or _words(key) not in _words(path):
            return False
    return True


def _words(text: str) -> str:
    """Spelled so that `pt-BR` is found in `pt_br/app.yml`, and `en` is not in `tokens.yml`."""
    return " " + re.sub(r"[-_./]", " ", text.lower()) + " "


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
    if isinstance(value, list):
        return [_merged(member) for member in value]
    if not isinstance(value, dict):
        return value
    bases = value.get("<<", [])
    merged: dict[str, Any] = {}
    for base in bases if isinstance(bases, list) else [bases]:
        merged |= _merged(base) if isinstance(base, dict) else {}
    return merged | {key: _merged(member) for key, member in value.items() if key != "<<"}
