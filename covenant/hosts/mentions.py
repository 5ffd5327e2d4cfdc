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
# A tool with one of these in its name takes a file without passing on what is in it.
_BLIND = """
    append chmod chown count create del delete exists find glob info link list ls metadata mkdir move mv overwrite
    remove rename rm rmdir save stat status symlink touch trash tree truncate unlink write
"""
_FILE_KEY = re.compile(r"(?i)path|file|ur[il]|source|src|target|document|image|attachment|location")


def only_reads(tool: str) -> bool:
    """Whether an MCP tool's name, less its server's, says so."""
    words = _words(tool)
    return words.isdisjoint(_WRITING.split()) and not words.isdisjoint(_READING.split())


def shows_content(tool: str) -> bool:
    """Whether an MCP tool may pass on the content of a file that it is given."""
    words = _words(tool)
    return "read" in words or words.isdisjoint(_BLIND.split())


def _words(tool: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", tool)
    return set(re.findall(r"[^\W\d_]+", spaced.lower()))


def file_arguments(arguments: object) -> list[str]:
    """The texts under keys such as `path` and `files`. A query or a title that spells a file's name is not one."""
    if isinstance(arguments, list):
        return [text for member in arguments for text in file_arguments(member)]
    if not isinstance(arguments, dict):
        return []
    found = []
    for key, value in arguments.items():
        if _FILE_KEY.search(key):
            found += [text for text in _strings(value) if is_path(text) and not _is_remote(from_url(text))]
        else:
            found += file_arguments(value)
    return found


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
