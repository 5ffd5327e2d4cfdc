"""Protected files by their fingerprints, which need no git process and no walk of the tree.

Watched are each entry as it stands at the root, the tracked files that match an entry anywhere, git's hooks and
configs, and the hosts' settings. A file is read only when its status has changed.
"""

import json
import os
import stat
import time
from collections.abc import Iterable

from msgspec import Struct

from covenant.agent.folders import matched_in_ignored, walk
from covenant.agent.work_trees import WorkTrees
from covenant.core import files
from covenant.core.errors import Failure
from covenant.core.resources import PACKAGE
from covenant.git.process import Process, fields, query
from covenant.git.project import Project, is_record
from covenant.git.settings import machine_configs
from covenant.hosts.settings import editor_paths, gate_keys
from covenant.judge.protection import ProtectedPlace, Protection
from covenant.shell.git.disarming import disarms

_MAX_WATCHED = 20_000
_NOT_WATCHED = frozenset({"__pycache__", ".git", ".polydeukes"})
_EXCUSE_SECONDS = 15 * 60  # An approved write can wait at the host's prompt while other calls go by.
_CLOCK_SLACK_SECONDS = 0.02  # The file system's clock ticks coarsely.
_GIT_SPELLINGS = {"core.hookspath": "core.hooksPath"}


class Fingerprint(Struct, frozen=True, array_like=True):
    """The defaults stand for no file."""

    signature: str = ""
    content: str = ""  # A digest.
    meaning: str = ""  # Of what matters in the file. Empty also for settings that say nothing about the gate.


NO_FILE = Fingerprint()
Fingerprints = dict[str, Fingerprint]  # By absolute path.


class _Baseline(Struct):
    root: str
    time: float
    files: Fingerprints
    excused: dict[str, float]
    is_between_turns: bool


class _Tracked(Struct):
    index: str | None
    entries: list[str]
    paths: list[str]


class Watched:
    """The watched files now, and as the last event left them."""

    def __init__(self, work_trees: WorkTrees, protection: Protection, log: str, *, may_ask_git: bool) -> None:
        """Without `may_ask_git`, a list of tracked files that is out of date will do."""
        self._work_trees, self._protection, self._log = work_trees, protection, log
        self._project = work_trees.project
        self._may_ask_git = may_ask_git
        self._time = time.time()
        self._file = f"{self._project.state}/baseline"
        self._saved = files.load_state(self._file, _Baseline)
        self._earlier: Fingerprints = {}
        self._excused: dict[str, float] = {}
        if self._saved:
            self._earlier = moved(self._saved.files, self._saved.root, self._project.root)
            self._excused = {path: until for path, until in self._saved.excused.items() if until > self._time}
        self._now: Fingerprints | None = None

    @property
    def has_baseline(self) -> bool:
        return self._saved is not None

    @property
    def baseline_time(self) -> float:
        """No later than the last event."""
        return self._saved.time if self._saved else self._time

    @property
    def is_between_turns(self) -> bool:
        return self._saved is None or self._saved.is_between_turns

    def scan(self) -> Fingerprints:
        if self._now is None:
            self._now = scan(self._paths(self._project), self._earlier)
        return self._now

    def scan_with(self, project: Project) -> Fingerprints:
        """With those of the project's copy in another work tree."""
        if project.root == self._project.root:
            return self.scan()
        return self.scan() | scan(self._paths(project), self.scan())

    def changed_since_last_event(self) -> Fingerprints:
        """As they were. An excuse is used up by the change that it was for."""
        if self._saved is None or self._earlier == self.scan():
            return {}
        changed = differences(self._earlier, self.scan(), self._saved.time)
        used = [excuse for excuse in self._excused if any(files.within(path, excuse) for path in changed)]
        for excuse in used:
            del self._excused[excuse]
        return {path: was for path, was in changed.items() if not any(files.within(path, each) for each in used)}

    def excuse(self, paths: Iterable[str]) -> None:
        self._excused |= dict.fromkeys(paths, self._time + _EXCUSE_SECONDS)

    def save(self, *, is_between_turns: bool = False) -> None:
        saved, state = self._saved, (self.scan(), self._excused, is_between_turns)
        if saved is None or (saved.files, saved.excused, saved.is_between_turns) != state:
            files.save_state(self._file, _Baseline(self._project.root, self._time, *state))

    def without_records(self, top: str, paths: list[str]) -> list[str]:
        """Git's paths, less the log and its companions."""
        log = files.relative(self._log, top)
        return [path for path in paths if not is_record(path, log)]

    def among_ignored(self, top: str, ignored: list[str]) -> list[str]:
        """The protected files among those that git lists as ignored, and in its ignored folders."""
        absolute = [f"{top}/{path}" for path in ignored]
        spelled = {self._work_trees.spell(path.rstrip("/")): path for path in absolute}
        found = [path for name in self._protection.covered(list(spelled)) for path in _files_of(spelled[name])]
        folders = [path[:-1] for path in spelled.values() if path.endswith("/")]
        found += matched_in_ignored(self._work_trees, folders, self._protection)
        return self.without_records(top, [files.relative(path, top) for path in dict.fromkeys(found)])

    def _paths(self, project: Project) -> list[str]:
        paths = self._work_trees.settings(project.root) + [f"{project.root}/{name}" for name in editor_paths()]
        for place in self._work_trees.git_places(project.root):
            paths += [path for path in _files_of(place) if not path.endswith(".sample")]
            if os.path.islink(place) and os.path.isfile(place):
                paths.append(os.path.realpath(place))
        for entry in self._protection.entries:
            paths += self._at_root(entry, entry.place(project.root))
        paths += [f"{project.root}/{path}" for path in self._tracked_matches(project)]
        return [path for path in paths[:_MAX_WATCHED] if not is_record(path, self._log)]

    def _at_root(self, entry: ProtectedPlace, place: str) -> list[str]:
        folder, name = os.path.split(place)
        if entry.scope and not os.path.lexists(place):
            beside = [f"{folder}/{each}" for each in files.names_in(folder) if each != ".git"]
            matches = [path for path in beside if entry.covers(self._work_trees.spell(path))]
            return [path for match in matches for path in _files_of(match)]
        if name == ".git":  # Git rewrites the rest of it all the time.
            return [*_files_of(f"{place}/hooks"), f"{place}/config"]
        return _files_of(place)

    def _tracked_matches(self, project: Project) -> list[str]:
        if project.repository is None:
            return []
        cache, entries = f"{project.state}/tracked", [entry.name for entry in self._protection.entries]
        tracked = files.load_state(cache, _Tracked)
        index = files.signature(project.repository.index_file)
        if tracked is None or tracked.entries != entries or (self._may_ask_git and tracked.index != index):
            listed = fields(Process(project.root, ["ls-files", "-z"], project.repository.env).finish() or b"")
            tracked = _Tracked(index, entries, self._protection.covered(listed)[:_MAX_WATCHED])
            files.save_state(cache, tracked)
        return tracked.paths


def _files_of(path: str) -> list[str]:
    if os.path.isdir(path):
        return walk(path.rstrip("/"), _MAX_WATCHED, _NOT_WATCHED)
    return [path]


def moved(fingerprints: Fingerprints, old_root: str, root: str) -> Fingerprints:
    """For a project whose folder was renamed. What lay outside it may or may not have come along."""
    if old_root == root:
        return fingerprints
    inside = (path for path in fingerprints if files.within(path, old_root))
    return {root + path.removeprefix(old_root): fingerprints[path] for path in inside}


def package_changes(project: Project, since: float | None) -> Fingerprints:
    """The installed package's files whose content has changed since then, as they were. None only notes them."""
    path = f"{project.state_home}/package-{files.short_name(PACKAGE)}"
    if since is None and os.path.exists(path):
        return {}
    earlier = files.load_state(path, Fingerprints)
    now = scan(_files_of(PACKAGE), earlier or {})
    if now != earlier:
        files.save_state(path, now)
    if since is None or earlier is None:
        return {}
    changed = differences(earlier, now, since)
    return {each: was for each, was in changed.items() if not is_older(files.nearest_existing(each), since)}


def is_older(path: str, moment: float) -> bool:
    try:
        return os.lstat(path).st_ctime < moment - _CLOCK_SLACK_SECONDS
    except OSError:
        return False


def scan(paths: Iterable[str], known: Fingerprints) -> Fingerprints:
    found = {}
    for path in dict.fromkeys(paths):
        current = fingerprint(path, known.get(path, NO_FILE))
        if current.signature:
            found[path] = current
    return found


def differences(earlier: Fingerprints, now: Fingerprints, since: float) -> Fingerprints:
    """The files whose meaning has changed, as they were. A new entry or `git add` brings old files into view."""
    changed = {}
    for path in sorted(earlier.keys() | now.keys()):
        was = earlier.get(path, NO_FILE)
        current = now.get(path) or fingerprint(path, was)
        if was.meaning != current.meaning and (path in earlier or not is_older(path, since)):
            changed[path] = was
    return changed


def fingerprint(path: str, known: Fingerprint = NO_FILE) -> Fingerprint:
    current = files.signature(path)
    if current is None:
        return NO_FILE
    if current == known.signature:
        return known
    mode = int(current.partition(" ")[0])
    if stat.S_ISDIR(mode):
        return NO_FILE
    data = _stored_bytes(path)
    if data is None:
        return Fingerprint(current, current, current)
    if is_git_config(path):
        return Fingerprint(current, files.digest(data), _disarming_settings(path))
    blank = gate_keys(path, b"")
    if blank is None:
        return of_content(data, mode, current)
    keys = gate_keys(path, _stored_bytes(os.path.realpath(path)) or b"")
    return Fingerprint(current, files.digest(data), "" if keys == blank else files.digest(keys or ""))


def of_content(data: bytes, mode: int, signature: str = "") -> Fingerprint:
    content = files.digest(data)
    return Fingerprint(signature, content, f"{stat.S_IFMT(mode) | (mode & stat.S_IXUSR)} {content}")


def _stored_bytes(path: str) -> bytes | None:
    """What git would read: a link's text, or a file's content."""
    try:
        if os.path.islink(path):
            return os.fsencode(os.readlink(path))
        return files.read_bytes(path)
    except (OSError, Failure):
        return None


def is_git_config(path: str) -> bool:
    if path.endswith(("/config", "/config.worktree")) and os.path.isfile(f"{os.path.dirname(path)}/HEAD"):
        return True
    return any(path in (each, _real_config(each)) for each in machine_configs())


def _real_config(path: str) -> str:
    return os.path.realpath(path) if os.path.islink(path) else path


def _disarming_settings(path: str) -> str:
    """As JSON, or empty if there are none."""
    listed = query("/", "config", "--file", path, "--list", "-z")
    if listed is None:
        return "unreadable"
    settings: dict[str, list[str]] = {}
    for setting in fields(listed):
        key, _, value = setting.partition("\n")
        skips_hooks = key.startswith("alias.") and ("no-verify" in value or "hookspath" in value.lower())
        if skips_hooks or disarms(key, value):
            settings.setdefault(_GIT_SPELLINGS.get(key, key), []).append(value)
    return json.dumps(settings) if settings else ""


def changed_git_settings(path: str, was: Fingerprint) -> dict[str, str | None]:
    """With the values that they had. Empty for any file but a config of git's."""
    if not is_git_config(path):
        return {}
    try:
        old, new = (json.loads(each.meaning or "{}") for each in (was, fingerprint(path)))
    except ValueError:
        return {}
    return {key: old.get(key, [None])[-1] for key in sorted(old | new) if old.get(key) != new.get(key)}
