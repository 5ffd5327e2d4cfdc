"""The state of the protected files, taken without walking the tree.

Watched are each entry as it stands at the root, the tracked files that match an entry anywhere, git's config and the
hosts' settings. A file is read only when its status has changed.
"""

from __future__ import annotations

import os
import stat

from covenant.core import files
from covenant.session.images import signature, stored_bytes

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

    from covenant.git.project import Project
    from covenant.judge.protection import ProtectedPlace, Protection
    from covenant.session.workspace import Workspace

    State = dict[str, list[str]]  # Absolute path to signature and fingerprint.

MAX_WATCHED = 20_000
_DISARMING_GIT_KEYS = ("core.hookspath", "core.worktree", "core.bare=true", "include.", "includeif.", "hook.")


def watched_paths(workspace: Workspace, project: Project, protection: Protection) -> list[str]:
    paths = [path for entry in protection.entries for path in _at_root(workspace, entry, entry.place(project.root))]
    configs = [f"{git.common_dir}/config", f"{git.git_dir}/config.worktree"] if (git := project.repository) else []
    return [*workspace.settings(project.root), *configs, *paths, *_tracked_matches(project, protection)][:MAX_WATCHED]


def _at_root(workspace: Workspace, entry: ProtectedPlace, place: str) -> list[str]:
    folder, name = os.path.split(place)
    if entry.scope and not os.path.lexists(place):
        beside = [f"{folder}/{each}" for each in files.names_in(folder) if each != ".git"]
        return [path for each in beside if entry.covers(workspace.spell(each)) for path in files_of(each)]
    if name == ".git":  # Git rewrites the rest of it all the time.
        return [*files_of(f"{place}/hooks"), f"{place}/config"]
    return files_of(place)


def files_of(path: str) -> list[str]:
    if not os.path.isdir(path):
        return [path]
    from covenant.session.folders import walk

    return walk(path, MAX_WATCHED, frozenset({"__pycache__", ".git", ".polydeukes"}))


def _tracked_matches(project: Project, protection: Protection) -> list[str]:
    """Asked of git again only when the index or the entries have changed."""
    git = project.repository
    if git is None:
        return []
    names = [entry.name for entry in protection.entries]
    key, cache = [signature(git.index_file), names], f"{project.state}/tracked"
    saved = files.load_state(cache)
    if not saved or saved["key"] != key:
        from covenant.git.process import Process, fields

        listed = Process(project.root, ["ls-files", "-z"]).finish() or b""
        saved = {"key": key, "paths": protection.covered(fields(listed))[:MAX_WATCHED]}
        files.save_state(cache, saved)
    return [f"{project.root}/{path}" for path in saved["paths"]]


def scan(paths: Iterable[str], earlier: State) -> State:
    state = {}
    for path in paths:
        if path not in state and (mark := signature(path)) and not stat.S_ISDIR(int(mark.partition(" ")[0])):
            known = earlier.get(path)
            state[path] = known if known and known[0] == mark else [mark, _fingerprint(path, mark)]
    return state


def differences(earlier: State, later: State) -> list[str]:
    return sorted(
        path for path in earlier.keys() | later.keys() if fingerprint(earlier, path) != fingerprint(later, path)
    )


def fingerprint(state: State, path: str) -> str:
    return state[path][1] if path in state else ""


def _fingerprint(path: str, mark: str) -> str:
    """Of what matters in the file. Empty for a settings file that says nothing about the gate, as for no file."""
    from covenant.hosts.settings import gate_keys

    data = stored_bytes(path)
    if data is None:
        return mark
    if path.endswith(("/config", "/config.worktree")) and os.path.isfile(f"{os.path.dirname(path)}/HEAD"):
        return _git_keys(path)
    if (blank := gate_keys(path, b"")) is not None:
        keys = gate_keys(path, stored_bytes(os.path.realpath(path)) or b"")
        return "" if keys == blank else files.digest(keys or "")
    mode = int(mark.partition(" ")[0])
    return f"{stat.S_IFMT(mode) | (mode & stat.S_IXUSR)} {files.digest(data)}"


def _git_keys(path: str) -> str:
    from covenant.git.process import fields, query

    listed = query("/", "config", "--file", path, "--list", "-z")
    settings = [setting.replace("\n", "=", 1) for setting in fields(listed or b"")]
    skipping = [
        each for each in settings if each.startswith("alias.") and ("no-verify" in each or "hookspath" in each.lower())
    ]
    disarming = [each for each in settings if each.startswith(_DISARMING_GIT_KEYS)] + skipping
    return "unreadable" if listed is None else files.digest("\0".join(disarming)) if disarming else ""
