"""Whom a resident may work for, and which of a caller's variables reach the programs that it starts.

A call that fails a test here is not refused. It is handed back, and the caller judges it with its own rights.
"""

import os
import re
import shlex
import shutil
from collections.abc import Mapping

from covenant.resident import client

Variables = Mapping[str, str]

# They choose the settings that git reads. Programs get the resident's own, so a caller's must be the same.
_SHARED = frozenset(
    """HOME XDG_CONFIG_HOME XDG_CACHE_HOME GIT_CONFIG_GLOBAL GIT_CONFIG_SYSTEM GIT_CONFIG_NOSYSTEM
    GIT_ATTR_NOSYSTEM""".split()
)
# Programs get the resident's own, whatever the caller has.
_OWN = frozenset("PATH TMPDIR LANG LC_ALL LC_CTYPE LD_LIBRARY_PATH DYLD_LIBRARY_PATH".split())
# Programs get the caller's. The first two have to lie in the project's repository.
_PASSED = frozenset(
    """GIT_DIR GIT_INDEX_FILE GIT_AUTHOR_NAME GIT_AUTHOR_EMAIL GIT_AUTHOR_DATE GIT_COMMITTER_NAME GIT_COMMITTER_EMAIL
    GIT_COMMITTER_DATE""".split()
)
# Variables and settings that change nothing in how git reads a local repository. Programs get none of them.
_IDLE_VARIABLE = re.compile(
    r"GIT_(EXEC_PATH|PREFIX|(SEQUENCE_)?EDITOR|PAGER|ASKPASS|TERMINAL_PROMPT|OPTIONAL_LOCKS|REFLOG_ACTION"
    r"|MERGE_AUTOEDIT|SSH\w*|SSL_\w+|PS1_\w+|CONFIG_(COUNT|PARAMETERS|KEY_\d+|VALUE_\d+))"
)
_IDLE_SECTIONS = ("advice.", "commit.", "credential.", "gc.", "http.", "maintenance.", "url.")
_HARDENING = ("safe.bareRepository", "explicit")  # Copilot sets it for every hook. Programs get it too.
_STATUS_FIELDS = (b"Uid:", b"Gid:", b"Groups:", b"CapEff:", b"NoNewPrivs:", b"Seccomp")


def is_private(path: str) -> bool:
    status = os.stat(path)
    return status.st_uid == os.geteuid() and not status.st_mode & 0o077


def resident_variables(starter: Variables) -> dict[str, str]:
    """All that a resident keeps of its starter's variables."""
    kept = {name: value for name, value in starter.items() if name in _SHARED or name in _OWN}
    folders = kept.get("PATH", os.defpath).split(os.pathsep)
    kept["PATH"] = os.pathsep.join(filter(os.path.isabs, folders))
    return kept


def passed_variables(caller: Variables) -> dict[str, str]:
    passed = {name: caller[name] for name in _PASSED if name in caller}
    if any(_is_hardening(caller, name) for name in caller):
        passed |= {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": _HARDENING[0], "GIT_CONFIG_VALUE_0": _HARDENING[1]}
    return passed


def _is_hardening(variables: Variables, name: str) -> bool:
    if not name.startswith("GIT_CONFIG_KEY_"):
        return False
    return (variables[name], variables.get(name.replace("KEY", "VALUE"))) == _HARDENING


def has_git_settings(variables: Variables) -> bool:
    """Whether git would behave otherwise for this caller than for a resident."""
    keys = []
    for name, value in variables.items():
        if not name.startswith("GIT_") or name in _SHARED or name in _PASSED:
            continue
        if not _IDLE_VARIABLE.fullmatch(name):
            return True
        if name.startswith("GIT_CONFIG_KEY_") and not _is_hardening(variables, name):
            keys.append(value)
    try:
        keys += shlex.split(variables.get("GIT_CONFIG_PARAMETERS", ""))
    except ValueError:
        return True
    return not all(key.lower().startswith(_IDLE_SECTIONS) for key in keys)


class Rights:
    """Those of this resident."""

    def __init__(self, git_dir: str | None, git_programs: str | None) -> None:
        self.variables = resident_variables(os.environ)
        self._git_dir = git_dir
        self._git = shutil.which("git")
        self._git_programs = git_programs
        self._confinement = _confinement(os.getpid())

    def cover_process(self, pid: int) -> bool:
        """Whether it has the same user and sandbox. Outside Linux, only the folder's permissions keep others out."""
        return is_private(client.folder()) and _confinement(pid) == self._confinement

    def cover_variables(self, caller: Variables) -> bool:
        """Paths are taken from the current folder, which must be the caller's."""
        if client.is_switched_off(caller) or any(caller.get(name) != self.variables.get(name) for name in _SHARED):
            return False
        if "GIT_DIR" in caller and os.path.realpath(caller["GIT_DIR"]) != self._git_dir:
            return False
        if "GIT_INDEX_FILE" in caller and not self._holds_index(caller["GIT_INDEX_FILE"]):
            return False
        return not has_git_settings(caller) and self._has_our_git(caller.get("PATH", os.defpath))

    def _holds_index(self, path: str) -> bool:
        return path == ".git/index" or os.path.dirname(os.path.realpath(path)) == self._git_dir

    def _has_our_git(self, path: str) -> bool:
        """Git puts the folder of its own programs, with a copy of itself, in front for its hooks."""
        if path == self.variables["PATH"]:
            return True
        git = shutil.which("git", path=path)
        if git is None or self._git is None:
            return False
        return os.path.dirname(git) == self._git_programs or os.path.samefile(git, self._git)


def _confinement(pid: int) -> list[object] | None:
    """What Linux shows of a process's rights, and of the files and processes that it sees."""
    try:
        with open(f"/proc/{pid}/status", "rb", buffering=0) as file:
            fields = [line for line in file.readall().splitlines() if line.startswith(_STATUS_FIELDS)]
        views = [os.readlink(f"/proc/{pid}/{name}") for name in ("root", "ns/mnt", "ns/user", "ns/pid", "ns/net")]
    except OSError:
        return None
    return [*fields, *views]
