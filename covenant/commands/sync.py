"""`pdks sync`: fetch what the config extends, check that the whole compiles, and only then write the lock."""

import os

from covenant.core import files
from covenant.core.scratch import scratch_folder
from covenant.core.text import decode, printable, with_lf
from covenant.git.process import Process, untied_env
from covenant.git.project import Project
from covenant.policy.compiler import compile_policy
from covenant.policy.discovery import LOCK_NAME, config_name
from covenant.policy.layers import Reference, Unavailable
from covenant.policy.loader import disk_reader
from covenant.policy.lock import Locked, write_lock


def sync_lock(project: Project) -> str:
    read, path = disk_reader(project.root), f"{project.root}/{LOCK_NAME}"
    with scratch_folder() as scratch:
        fetcher = _Fetcher(project.root, scratch)
        compile_policy(config_name(read), read, fetch=fetcher.fetch)
    if not fetcher.locked and not os.path.exists(path):
        return "Nothing to sync: the config extends no file outside the project.\n"
    lock = write_lock(fetcher.locked)
    unchanged = files.read_bytes(path) == lock
    if not unchanged:
        files.write_atomically(path, lock, 0o666)
    lines = [f"{reference} {locked.commit[:12]}".rstrip() for reference, locked in fetcher.locked.items()]
    lines.append(f"{LOCK_NAME} is up to date." if unchanged else f"Wrote {LOCK_NAME}. Commit it.")
    return "".join(f"{printable(line)}\n" for line in lines)


class _Fetcher:
    def __init__(self, root: str, scratch: str) -> None:
        self.locked: dict[Reference, Locked] = {}
        self._root, self._scratch = root, scratch
        self._commits: dict[tuple[str, str], tuple[str, str]] = {}
        self._env = untied_env(root)

    def fetch(self, reference: Reference) -> bytes:
        if reference.origin:
            commit, data = self._from_git(reference)
        else:
            commit, data = "", self._from_disk(reference)
        text = None if data is None else decode(data)
        if text is None:
            raise Unavailable(f"{reference} does not exist, or is not a text file")
        self.locked[reference] = Locked(commit, with_lf(text))
        return self.locked[reference].content.encode()

    def _from_disk(self, reference: Reference) -> bytes | None:
        return disk_reader(self._root)(os.path.expanduser(reference.path))

    def _from_git(self, reference: Reference) -> tuple[str, bytes | None]:
        source = reference.origin, reference.rev
        if source not in self._commits:
            store = f"{self._scratch}/{len(self._commits)}-{files.digest(str(source))}"
            self._commits[source] = store, self._download(store, *source)
        store, commit = self._commits[source]
        return commit, self._git(store, "cat-file", "blob", f"{commit}:{reference.path}").finish()

    def _download(self, store: str, origin: str, rev: str) -> str:
        if rev.startswith(("-", "+")) or ":" in rev:
            raise Unavailable(f"'{rev}' is not a branch, a tag or a commit")
        clone = Process(self._root, ["clone", "--quiet", "--bare", "--depth=1", "--", origin, store], self._env)
        if clone.finish() is None:
            raise Unavailable(f"cannot reach {origin}: {clone.failure().message}")
        # A server gives a branch, a tag or a full id directly. A short id can only be found in the whole history.
        attempts = [
            (["--depth=1", "origin", rev], "FETCH_HEAD"),
            (["--depth=2147483647", "--tags", "origin", "+refs/heads/*:refs/heads/*"], rev),
        ]
        for arguments, name in attempts:
            if self._git(store, "fetch", "--quiet", *arguments).finish() is None:
                continue
            commit = self._git(store, "rev-parse", "--verify", f"{name}^{{commit}}").finish()
            if commit:
                return commit.decode().strip()
        raise Unavailable(f"{origin} has no branch, tag or commit '{rev}'")

    def _git(self, store: str, *args: str) -> Process:
        return Process(self._root, ["--git-dir", store, *args], self._env)
