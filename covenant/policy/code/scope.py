"""The languages that a rule's `in` can hold."""

import fnmatch
import posixpath

from covenant.policy.faults import Node
from covenant.syntax.languages import BY_EXTENSION, GRAMMARS, language_of

_WILDCARDS = set("*?[")


def languages_in_scope(globs: Node) -> list[str]:
    """Reports a scope in which no file could be parsed."""
    admitting = [glob.value.strip() for glob in globs.one_or_many() if not glob.value.strip().startswith("!")]
    languages = set()
    for glob in admitting or ["*"]:
        languages |= _languages_of(posixpath.basename(glob))
    if not languages:
        globs.fault(f"holds no file whose code can be read; the languages are {', '.join(GRAMMARS)}")
    return sorted(languages)


def _languages_of(name: str) -> set[str]:
    language = language_of(name)
    if language:
        return {language}
    _, dot, ending = name.rpartition(".")
    if not dot or not _WILDCARDS & set(name):  # It can be a folder.
        return set(GRAMMARS)
    return {language for extension, language in BY_EXTENSION.items() if fnmatch.fnmatchcase(extension, ending)}
