"""Finding the repository that a folder belongs to."""

import copy
import os

from covenant.core import caller
from covenant.core.files import ancestors, names_in, read_bytes
from covenant.git.process import Process, query


class Repository:
    """`top` is the work tree, or the git directory itself in a bare repository. All paths are real."""

    def __init__(self, top: str, git_dir: str) -> None:
        self.top = top
        self.git_dir = git_dir
        self.is_bare = top == git_dir
        self.common_dir = _pointer(git_dir, "commondir") or git_dir
        self.env = caller.program_environment()
        if "GIT_DIR" in self.env:
            # With GIT_DIR alone, as hooks get it, git would take any folder that the hook entered for the top.
            self.env["GIT_DIR"] = git_dir
            if not self.is_bare:
                self.env["GIT_WORK_TREE"] = top

    def with_env(self, **env: str) -> "Repository":
        other = copy.copy(self)
        other.env = self.env | env
        return other

    def start(self, *args: str) -> Process:
        return Process(self.top, args, self.env)

    def run(self, *args: str, stdin: bytes = b"") -> bytes:
        return self.start(*args).output(stdin)

    def ask(self, *args: str) -> str | None:
        """A short answer, or None if git has none."""
        out = self.start(*args).finish()
        return None if out is None else os.fsdecode(out).rstrip("\n")

    def commit(self, name: str) -> str | None:
        return self.ask("rev-parse", "--verify", "--quiet", "--end-of-options", f"{name}^{{commit}}")

    def branch(self) -> str | None:
        """The one that is checked out. None if HEAD is detached."""
        ref = self.ask("symbolic-ref", "--quiet", "HEAD")
        return ref.removeprefix("refs/heads/") if ref else None

    @property
    def index_file(self) -> str:
        return os.path.join(self.top, self.env.get("GIT_INDEX_FILE") or f"{self.git_dir}/index")

    @property
    def objects_folder(self) -> str:
        return os.path.join(self.top, self.env.get("GIT_OBJECT_DIRECTORY") or f"{self.common_dir}/objects")

    def empty_tree(self) -> str:
        """Its id depends on the repository's hash function."""
        return self.run("hash-object", "-t", "tree", "--stdin").decode().strip()

    def work_trees(self) -> list[str]:
        """The main work tree and every linked one."""
        linked = f"{self.common_dir}/worktrees"
        markers = [self.common_dir, *(_pointer(f"{linked}/{name}", "gitdir") for name in names_in(linked))]
        tops = [os.path.dirname(marker) for marker in markers if marker and os.path.basename(marker) == ".git"]
        return list(dict.fromkeys([self.top, *tops]))


def find_repository(cwd: str) -> Repository | None:
    """The usual layouts are read from disk, which spares every hook call a process. Git decides the others."""
    cwd = os.path.realpath(cwd)
    named = os.environ.get("GIT_DIR")
    if "GIT_WORK_TREE" not in os.environ:
        for folder in ancestors(cwd):
            git_dir = _git_dir_of(folder)
            if git_dir and (not named or os.path.realpath(named) == git_dir):
                return Repository(folder, git_dir)
            if os.path.isfile(f"{folder}/HEAD") and os.path.isdir(f"{folder}/objects"):
                break
    return _ask_git(cwd)


def _git_dir_of(folder: str) -> str | None:
    marker = f"{folder}/.git"
    return os.path.realpath(marker) if os.path.lexists(f"{marker}/HEAD") else _pointer(folder, ".git")


def _pointer(folder: str, name: str) -> str | None:
    """Follow one of git's one-line files that hold a path."""
    data = read_bytes(f"{folder}/{name}")
    if not data:
        return None
    return os.path.realpath(os.path.join(folder, os.fsdecode(data).removeprefix("gitdir: ").rstrip("\r\n")))


def _ask_git(cwd: str) -> Repository | None:
    git_dir = query(cwd, "rev-parse", "--absolute-git-dir")
    if git_dir is None:
        return None
    top = query(cwd, "rev-parse", "--show-toplevel") or git_dir
    return Repository(os.path.realpath(os.fsdecode(top[:-1])), os.path.realpath(os.fsdecode(git_dir[:-1])))
