"""The keys that some of a set of data files lack, for `sameKeys`."""

import re

from covenant.core import scopes
from covenant.core.observation import NoText, Observation, Side
from covenant.rules.documents import DATA_SUFFIXES, parse_document
from covenant.rules.items import Item, Place, Skip, Unjudgeable
from covenant.rules.sources.base import Need, Source
from covenant.rules.steps.values import leaf_paths
from covenant.rules.subject import Subject

Members = dict[str, object]


class MissingKeysSource(Source, frozen=True):
    """An item per missing key, placed in the file that lacks it and valued by a file that has it."""

    needs = Need.FILE | Need.CHANGE_SET

    scope: scopes.Scope

    def look(self, subject: Subject) -> list[Item]:
        observation = subject.observation
        if observation.changed_paths is None:
            raise Skip  # The files are edited one call at a time, so they differ in between.
        name = ("keys", id(self))
        if name not in observation.memo:
            documents, unread = _documents(observation, observation.admitted(self.scope, observation.paths()))
            missing = _missing_keys(documents)
            # One breaks the rule for the next file, and the rest are reported now.
            observation.memo[name] = missing[:1], unread
        else:
            missing, unread = observation.memo[name]
        if unread and not missing:
            raise Skip
        return list(missing)


def _documents(observation: Observation, paths: list[str]) -> tuple[dict[str, Members], bool]:
    """And whether one was left out for having no text, as a file that Git LFS stores."""
    # Beside data files a pattern can catch a README. With none of them, it must mean JSON under another suffix.
    data_paths = [path for path in paths if path.lower().endswith(DATA_SUFFIXES)] or paths
    documents = {}
    for path in data_paths:
        text = observation.read(path)
        if not isinstance(text, NoText):
            documents[path] = _members(path, text)
    return documents, len(documents) < len(data_paths)


def _missing_keys(documents: dict[str, Members]) -> list[Item]:
    documents = _inside_own_names(documents) or documents
    keys = {path: dict.fromkeys(leaf_paths(members)) for path, members in documents.items()}
    holders = {}
    for path in reversed(keys):
        holders.update(dict.fromkeys(keys[path], path))
    missing = []
    for path, own in keys.items():
        missing += [Item(key, holder, Place(path, removed=False)) for key, holder in holders.items() if key not in own]
    return missing


def _members(path: str, text: Side) -> Members:
    place = Place(path, removed=False)
    try:
        data = parse_document(path, text)
    except ValueError as error:
        raise Unjudgeable("unreadable-data", f"cannot be parsed: {error}", place) from None
    if data is None:
        return {}
    if isinstance(data, list):
        return {str(position): member for position, member in enumerate(data)}
    if not isinstance(data, dict):
        raise Unjudgeable("unreadable-data", "has no keys to compare: it holds one plain value", place)
    return data


def _inside_own_names(documents: dict[str, Members]) -> dict[str, Members] | None:
    """Locale files often nest everything under `en:` in `en.yml`, `devise.en.yml`, `app_en.yml` or `en/app.yml`."""
    inside = {}
    for path, members in documents.items():
        if len(members) != 1:
            return None
        ((key, inner),) = members.items()
        if not isinstance(inner, dict) or _words(key) not in _words(path):
            return None
        inside[path] = inner
    return inside


def _words(text: str) -> str:
    """Spelled so that `pt-BR` is found in `pt_br/app.yml`, and `en` is not in `tokens.yml`."""
    return " " + re.sub(r"[-_./]", " ", text.lower()) + " "
