"""A throw-away copy of a work tree and its repository, in which a commit hook can do as it likes.

Hooks stash, reset and reformat, so a scratch index alone would leave the user's files and refs at their mercy.
"""

from __future__ import annotations

import os
import shutil
from pathlib import Path

from covenant.core.files import names_in
from covenant.git.process import fields, untied_env
from covenant.git.project import RECORDS_FOLDER, Project
from covenant.git.repository import Repository
from covenant.git.trees import SCRATCH_OPTIONS, stage_everything
from covenant.install.managers import hooks_folder

_BRANCH = "refs/heads/pdks-doctor-probe"
_IDENTITY = ("-c", "user.name=pdks", "-c", "user.email=pdks@example.invalid")
_COPIED_BYTES = 1 << 20


class Twin:
    """All that is on disk is committed in it, so a probe is its only change."""

    def __init__(self, project: Project, folder: str) -> None:
        self._real, self._prefix = project.git, project.prefix
        self._top = Path(folder).resolve() / Path(self._real.top).name
        self._top.mkdir()
        stage_everything(self._real, f"{self._top}/.git")
        self.git = Repository(str(self._top), f"{self._top}/.git")
        self.git.env = untied_env(self._real.top)
        self._make_repository()
        self._copy_files()
        self._copy_hooks()
        self._commit()

    def stage_only(self, path: str | None) -> None:
        """Make a blank file the whole of the staged change."""
        self._run("read-tree", "--reset", "-u", "HEAD")
        if path:
            file = self._top / self._prefix / path
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
            self._run("update-index", "--add", "--", self._prefix + path)

    def _run(self, *args: str, stdin: bytes = b"") -> str:
        return os.fsdecode(self.git.run(*SCRATCH_OPTIONS, *args, stdin=stdin)).strip()

    def _make_repository(self) -> None:
        real = self._real
        self._run("init", "--quiet", "--template=", f"--object-format={real.ask('rev-parse', '--show-object-format')}")
        self._run("config", "include.path", f"{real.common_dir}/config")
        with open(f"{self.git.git_dir}/config", "a") as config:  # After the include, so that it wins.
            config.write("[core]\nbare = false\nfsmonitor = false\n")
        for name in ("shallow", "info/exclude", "info/attributes"):
            _copy(Path(real.common_dir, name), self._top / ".git" / name)
        branches = real.run("for-each-ref", "--format=update %(refname) %(objectname)", "refs/heads", "refs/remotes")
        self._run("update-ref", "--stdin", stdin=branches)

    def _copy_files(self) -> None:
        """Ignored files and submodules too, since a hook's programs live there."""
        top = Path(self._real.top)
        ignored = self._real.run("ls-files", "-z", "-o", "-i", "--exclude-standard", "--directory")
        for name in fields(self.git.run("ls-files", "-z")):
            (_borrow if _is_folder(top / name) else _copy)(top / name, self._top / name)
        for name in fields(ignored):
            _borrow(top / name, self._top / name)
        for name in (".venv", "venv"):  # In a linked work tree, the hook also tries those of the main one.
            _borrow(Path(self._real.common_dir).parent / self._prefix / name, self._top / self._prefix / name)

    def _copy_hooks(self) -> None:
        folder = hooks_folder(self._real)
        if folder == Path(self._real.common_dir, "hooks"):
            for name in names_in(str(folder)):
                copy = self._top / ".git/hooks" / name
                if (folder / name).is_symlink():
                    copy.parent.mkdir(exist_ok=True)
                    copy.symlink_to(self._counterpart((folder / name).resolve()))
                else:
                    _borrow(folder / name, copy)
        elif hooks_folder(self.git) != self._counterpart(folder):
            self._run("config", "core.hooksPath", str(self._counterpart(folder)))

    def _counterpart(self, path: Path) -> Path:
        """The same place in the copy, or the place itself if it was not copied."""
        copy = self._top / path.relative_to(self._real.top) if path.is_relative_to(self._real.top) else path
        return copy if copy.exists() else path

    def _commit(self) -> None:
        parent = ["-p", head] if (head := self._real.commit("HEAD")) else []
        tree = self._run("write-tree", "--missing-ok")
        commit = self._run(*_IDENTITY, "commit-tree", "--no-gpg-sign", "-m", "probe", *parent, tree)
        self._run("update-ref", _BRANCH, commit)
        self._run("symbolic-ref", "HEAD", _BRANCH)
        self.git.ask(*SCRATCH_OPTIONS, "update-index", "-q", "--refresh")


def _is_folder(path: Path) -> bool:
    return path.is_dir() and not path.is_symlink()


def _copy(source: Path, target: Path) -> None:
    if source.is_symlink() or (source.is_file() and os.access(source, os.R_OK)):
        target.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(source, target, follow_symlinks=False)


def _borrow(source: Path, target: Path, *, nested: bool = False) -> None:
    """Copy small files and link to the rest. The outermost folder is a real one, as ignore rules expect."""
    if os.path.lexists(target) or not source.exists() or source.name in (".git", RECORDS_FOLDER):
        return
    target.parent.mkdir(parents=True, exist_ok=True)
    if _is_folder(source) and not nested:
        target.mkdir()
        for name in names_in(str(source)):
            _borrow(source / name, target / name, nested=True)
    elif source.is_file() and not source.is_symlink() and source.stat().st_size <= _COPIED_BYTES:
        _copy(source, target)
    else:
        target.symlink_to(source)
