"""A throw-away checkout of the content that is judged, with a repository of its own and the project's tools."""

import contextlib
import os
import shutil
from collections.abc import Iterable

from covenant.core.files import names_in, read_bytes, within, write_atomically
from covenant.git.process import fields, untied_env
from covenant.git.project import RECORDS_FOLDER
from covenant.git.repository import Repository
from covenant.git.trees import GITLINK, SCRATCH_OPTIONS, Tree

_SMALL_BYTES = 8 << 20  # For one ignored file or folder.
_COPIED_BYTES = 64 << 20  # For all of them.
_BYTES_PER_FILE = 40 << 10  # Making a file takes about as long as copying this much.
_TOOL_FOLDERS = (".venv", "venv", "node_modules")
_TOOL_PATHS = (".venv/bin", "venv/bin", "node_modules/.bin")
_LEFT_OUT = (".git", RECORDS_FOLDER, "__pycache__", ".cache", ".mypy_cache", ".pytest_cache", ".ruff_cache")
_BUILD_OUTPUT = ("target", "build", "_build", "dist", "out", "obj", "coverage", ".gradle", ".next", ".turbo")
_CHECKOUT_OPTIONS = ("-c", "core.fsmonitor=false", "-c", "index.sparse=false", "-c", "submodule.recurse=false")
_SETTINGS = {
    "NO_COLOR": "1",
    "PYTHONDONTWRITEBYTECODE": "1",
    "UV_NO_SYNC": "1",  # Or `uv run` would point the real environment at the copy.
    "GIT_TERMINAL_PROMPT": "0",
}


def mark_as_copy(git_dir: str) -> None:
    """No `run` rule runs in such a repository. The mark lies among the state, where an agent may not write."""
    write_atomically(f"{git_dir}/pdks/is-a-copy", b"")


def is_copy(repository: Repository) -> bool:
    return os.path.exists(f"{repository.git_dir}/pdks/is-a-copy")


class Checkout:
    """`source` can read `tree`. In the copy that tree is staged on top of the commit `base`, if there is one."""

    def __init__(self, source: Repository, tree: str, base: str | None, folder: str) -> None:
        self._source = source
        self.top = os.path.join(os.path.realpath(folder), os.path.basename(source.top) or "project")
        os.makedirs(self.top)
        self._git = Repository(self.top, f"{self.top}/.git")
        self._git.env = untied_env(source.top)
        self._make_repository(len(tree), base)
        # The real repository does the checkout, since its settings say how files are converted.
        self._reader = source.with_env(GIT_DIR=source.git_dir, GIT_INDEX_FILE=f"{self.top}/.git/index")
        self._write("read-tree", "--reset", "-u", tree)
        self._listing = Tree(self._reader).listing()
        self._add_what_git_does_not_hold()

    def files_among(self, paths: Iterable[str]) -> set[str]:
        """The plain files, by their paths from the top. Those that a sparse checkout lacks are added."""
        held = {path for path in paths if self._listing.get(path, ("",))[0].startswith("100")}
        absent = "".join(f"{path}\0" for path in held if not os.path.lexists(f"{self.top}/{path}"))
        if absent:
            self._write("checkout-index", "--ignore-skip-worktree-bits", "-z", "--stdin", stdin=os.fsencode(absent))
        return held

    def environment(self, prefix: str) -> dict[str, str]:
        """For a command in the folder `prefix`. The project's own programs are found if PATH has none of that name."""
        real, moved = (os.path.normpath(f"{top}/{prefix}") for top in (self._source.top, self.top))
        places = {self._source.top: self.top, real: moved}
        env = {name: places.get(value, value) for name, value in self._git.env.items() if name != "HOME"}
        env = self._git.env | env | _SETTINGS | {"PWD": moved}
        tools = [f"{folder}/{path}" for folder in dict.fromkeys((moved, self.top)) for path in _TOOL_PATHS]
        env["PATH"] = os.pathsep.join([*os.get_exec_path(env), *filter(os.path.isdir, tools)])
        return env

    def _write(self, *args: str, stdin: bytes = b"") -> None:
        writer = self._reader.with_env(GIT_WORK_TREE=self.top, GIT_LFS_SKIP_SMUDGE="1")
        writer.top = self.top
        writer.run(*SCRATCH_OPTIONS, *_CHECKOUT_OPTIONS, *args, stdin=stdin)

    def _make_repository(self, id_length: int, base: str | None) -> None:
        """It borrows objects and has the real branches to compare with, but no hooks and no remote to push to."""
        source, git_dir = self._source, self._git.git_dir
        object_format = "sha1" if id_length == 40 else "sha256"
        self._git.run("init", "--quiet", "--template=", f"--object-format={object_format}")
        self._git.run("config", "core.hooksPath", os.devnull)
        objects = os.path.join(source.top, source.env.get("GIT_OBJECT_DIRECTORY") or f"{source.common_dir}/objects")
        write_atomically(f"{git_dir}/objects/info/alternates", os.fsencode(f"{objects}\n"))
        for name in ("shallow", "info/exclude", "info/attributes"):
            data = read_bytes(f"{source.common_dir}/{name}")
            if data:
                write_atomically(f"{git_dir}/{name}", data)
        kinds = ("refs/heads", "refs/remotes", "refs/tags")
        refs = source.run("for-each-ref", "--format=%(objectname) %(refname)", *kinds)
        if refs:
            write_atomically(f"{git_dir}/packed-refs", refs)
        commit = base and source.commit(base)
        if commit:
            self._git.run("update-ref", "--no-deref", "HEAD", commit)
        mark_as_copy(git_dir)

    def _add_what_git_does_not_hold(self) -> None:
        """Ignored files, installed tools and submodules. Other untracked files are no part of what is judged."""
        others = ("-c", "core.fsmonitor=false", "ls-files", "-z", "--others", "--directory", "--exclude-standard")
        ignored, untracked = self._reader.start(*others, "--ignored"), self._reader.start(*others)
        paths = fields(ignored.finish() or b"")
        paths += [path for path in fields(untracked.finish() or b"") if _name(path) in _TOOL_FOLDERS]
        paths += [path for path, (mode, _) in self._listing.items() if mode == GITLINK]
        supplier = _Supplier()
        for path in sorted(paths):
            target = os.path.normpath(f"{self.top}/{path}")
            is_inside = within(os.path.realpath(target), self.top) and not os.path.islink(target)
            if is_inside and _name(path) not in _LEFT_OUT:
                with contextlib.suppress(OSError):  # What cannot be read here, the command could not read there.
                    os.makedirs(os.path.dirname(target), exist_ok=True)
                    supplier.bring(os.path.normpath(f"{self._source.top}/{path}"), target)


def _name(path: str) -> str:
    return os.path.basename(path.rstrip("/"))


class _Supplier:
    """Copies what is small, so that a command may write to it, and links to the rest."""

    def __init__(self) -> None:
        self._room = _COPIED_BYTES

    def bring(self, source: str, target: str) -> None:
        if os.path.lexists(target) and (not os.path.isdir(target) or names_in(target)):
            return
        if os.path.islink(source):
            os.symlink(os.path.realpath(source), target)
            return
        size = _bulk(source)
        if size <= min(self._room, _SMALL_BYTES):
            self._room -= size
            if os.path.isdir(source):
                shutil.copytree(source, target, symlinks=True, ignore=lambda *_: _LEFT_OUT, dirs_exist_ok=True)
            else:
                shutil.copy2(source, target)
        elif not os.path.isdir(source):
            os.symlink(source, target)
        elif _name(source) not in _BUILD_OUTPUT:
            # The folder itself is real, so that a tool can add its cache there, and `name/` still ignores it.
            os.makedirs(target, exist_ok=True)
            for name in names_in(source):
                if name not in _LEFT_OUT:
                    os.symlink(f"{source}/{name}", f"{target}/{name}")


def _bulk(path: str) -> int:
    """What a copy would cost, counted only as far as it is small."""
    size = _BYTES_PER_FILE + os.lstat(path).st_size
    for parent, subfolders, names in os.walk(path):
        for name in (*subfolders, *names):
            size += _BYTES_PER_FILE + os.lstat(f"{parent}/{name}").st_size
            if size > _SMALL_BYTES:
                return size
    return size
