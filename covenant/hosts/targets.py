"""The files that a path given to an editing tool could reach."""

import os
from urllib.parse import unquote

from covenant.hosts.model import Quirk
from covenant.hosts.payloads import bad_payload

_MAX_PATH, _MAX_NAME = 4096, 255
# A searching host stops after 50 folders, but skips the ignored ones, which this search does not know.
_SEARCHED_FOLDERS = 1000
_NEVER_SEARCHED = (".git", "node_modules")


def reachable(path: str, cwd: str, quirks: frozenset[Quirk]) -> list[str]:
    """Absolute paths. There is more than one where the outcome depends on how the host reads the path."""
    if not is_path(path):
        raise bad_payload(f"names a target that cannot be a path: {path[:80]!a}")
    spellings = [path, os.path.expanduser(path)]
    if Quirk.DECODE_PATH in quirks:
        if path.startswith("@"):
            spellings.append(path[1:].lstrip("/\\"))
        decoded = [unquote(from_url(spelling)) for spelling in spellings]
        spellings += filter(is_path, decoded)
    found = []
    for spelling in spellings:
        found += _readings(os.path.join(cwd, spelling))
    if Quirk.SEARCH_PATH in quirks and not os.path.isabs(path) and not any(map(os.path.exists, found)):
        found += _search(cwd, tuple(spellings))
    return list(dict.fromkeys(found))


def is_path(text: str) -> bool:
    try:
        data = os.fsencode(text)
    except UnicodeEncodeError:
        return False
    names = os.path.normpath(data).split(b"/")
    return 0 < len(data) < _MAX_PATH and b"\0" not in data and max(map(len, names)) <= _MAX_NAME


def from_url(text: str) -> str:
    """The path of a file URL. Any other text is left as it is."""
    if text[:6].lower() != "file:/":
        return text
    path = text[5:]
    if path.startswith("//"):  # A host's name comes first.
        path = "/" + path[2:].partition("/")[2]
    return unquote(path)


def _readings(path: str) -> list[str]:
    """After a link, `..` means one folder to a host that tidies the path and another to the kernel."""
    tidy = "/" + os.path.normpath(path).lstrip("/")
    if "/../" in path and os.path.realpath(path) != os.path.realpath(tidy):
        return [tidy, os.path.realpath(path)]
    return [tidy]


def _search(root: str, endings: tuple[str, ...]) -> list[str]:
    """The files, nearest first, that a host may take a missing relative path to mean."""
    names = {os.path.basename(ending) for ending in endings}
    folders, found = [root], []
    for folder in folders:
        try:
            entries = list(os.scandir(folder))
        except OSError:
            continue
        for entry in entries:
            if not entry.is_dir(follow_symlinks=False):
                if entry.name in names and entry.path.endswith(endings):
                    found.append(entry.path)
            elif entry.name not in _NEVER_SEARCHED and len(folders) < _SEARCHED_FOLDERS:
                folders.append(entry.path)
    return found
