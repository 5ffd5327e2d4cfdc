"""The paths that a call names, where what it does with them cannot be known."""

import os
import re
from collections.abc import Iterable, Iterator

from covenant.hosts.targets import from_url, is_path

_READING = """
    blame browse cat count describe diff exists fetch find get glob grep head info inspect list log lookup ls peek
    read search show stat status tail tree view
"""
# Conjunctions are here because they announce a second verb, which may be one that this list lacks.
_WRITING = """
    add and append apply approve archive build checkout chmod chown clean clear clone commit compile convert copy cp
    create del delete deploy destroy download drop dump edit erase eval exec execute export extract fix format
    generate import init insert install link make mark merge migrate mkdir modify move mv or overwrite patch post
    prepend prune publish pull purge push put rebase refactor remove rename replace reset restore revert rewrite rm
    rmdir rotate run save sed send set stash store submit substitute symlink sync then touch transform trash
    truncate undo unlink unzip update upload upsert wipe write zip
"""


def only_reads(tool: str) -> bool:
    """Whether an MCP tool's name, less its server's, says so."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tool)
    words = set(re.findall(r"[^\W\d_]+", spaced.lower()))
    return words.isdisjoint(_WRITING.split()) and not words.isdisjoint(_READING.split())


def in_arguments(arguments: object, cwd: str) -> list[str]:
    return _absolute(_strings(arguments), cwd)


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list):
        for member in value:
            yield from _strings(member)
    elif isinstance(value, dict):
        # A tool may take a map from path to content; the name of a parameter is no path.
        yield from (key for key in value if not key.replace("-", "_").isidentifier())
        yield from _strings(list(value.values()))


def in_powershell(command: str, cwd: str) -> list[str]:
    text = command.replace("\\", "/").replace("`", "")
    text = re.sub(r"(?i)\$\{?(home|env:home|env:userprofile)\b\}?", "~", text)
    text = re.sub(r"(?i)\$\{?(pwd|env:pwd)\b\}?", ".", text)
    quoted = [single or double for single, double in re.findall(r"'([^']*)'|\"([^\"]*)\"", text)]
    # Quotes may wrap a word, or only a part of one.
    words = []
    for stand_in in (" ", ""):
        unquoted = re.sub("['\"]", stand_in, text)
        words += re.split(r"[\s;|&(){}<>,=:]+", unquoted)
    return _absolute([*words, *quoted], cwd)


def _absolute(texts: Iterable[str], cwd: str) -> list[str]:
    paths = (from_url(text.strip()) for text in texts if "\n" not in text.strip())
    named = (os.path.expanduser(path) for path in paths if is_path(path) and not _is_remote(path))
    return list(dict.fromkeys(os.path.normpath(os.path.join(cwd, path)) for path in named))


def _is_remote(text: str) -> bool:
    scheme, found, _ = text.partition("://")
    return bool(found) and scheme.replace("+", "").isalnum()
