"""Git's raw diff format, and the trees that a change can end in."""

import os

from msgspec import Struct

from covenant.core import files
from covenant.git.process import fields
from covenant.git.repository import Repository

Listing = dict[str, tuple[str, str]]  # Path from the top, to mode and id.

RAW = ("--raw", "-z", "--no-renames", "--no-abbrev", "--ignore-submodules=none")
ABSENT, EXECUTABLE, SYMLINK, GITLINK = "000000", "100755", "120000", "160000"
_MAX_LINKS = 8
_SCRATCH = ("splitIndex=false", "safecrlf=false", "compression=0", "looseCompression=0", "hooksPath=/dev/null")
SCRATCH_OPTIONS = [word for setting in _SCRATCH for word in ("-c", f"core.{setting}")]


class DiffEntry(Struct, frozen=True):
    """One changed path, from the repository's top."""

    path: str
    old_mode: str
    new_mode: str
    old: str
    new: str
    status: str

    @classmethod
    def parse(cls, header: str, path: str) -> "DiffEntry":
        return cls(path, *header[1:].split(" "))

    @property
    def result(self) -> tuple[str, str, str]:
        return self.path, self.new_mode, self.new


def blobs_of(entries: list[DiffEntry]) -> tuple[list[str], list[str]]:
    """The ids of the old files and of the new ones."""
    old = [entry.old for entry in entries if entry.old_mode not in (ABSENT, GITLINK)]
    new = [entry.new for entry in entries if entry.new_mode not in (ABSENT, GITLINK)]
    return old, new


def parse_raw(output: bytes) -> list[DiffEntry]:
    parts = fields(output)
    return list(map(DiffEntry.parse, parts[::2], parts[1::2]))


def diff_trees(repository: Repository, old: str, new: str) -> list[DiffEntry]:
    """Git would first read the whole index, which this does not need. No file can have the empty name."""
    without_index = repository.with_env(GIT_INDEX_FILE="")
    return parse_raw(without_index.run("diff-tree", "-r", *RAW, "--end-of-options", old, new, "--"))


class Tree:
    """A commit's files, or the index's if no commit is named."""

    def __init__(self, repository: Repository, commit: str | None = None) -> None:
        self.repository = repository
        self.commit = commit

    def listing(self, *paths: str) -> Listing:
        command = ("ls-tree", "-r", "-z", "--full-tree", self.commit) if self.commit else ("ls-files", "-s", "-z")
        rows = [
            row.split("\t", 1) for row in fields(self.repository.run("--literal-pathspecs", *command, "--", *paths))
        ]
        return {path: (meta[:6], meta.split(" ")[2 if self.commit else 1]) for meta, path in rows}

    def resolve(self, path: str) -> tuple[str, str] | None:
        """The mode and id of a file, through links that stay in the tree."""
        for _ in range(_MAX_LINKS):
            found = None if path.startswith(("/", "../")) else self.listing(path).get(path)
            if found is None or found[0] != SYMLINK:
                return found
            target = os.fsdecode(self.repository.run("cat-file", "blob", found[1]))
            path = os.path.normpath(os.path.join(os.path.dirname(path), target))
        return None


def in_scratch(repository: Repository, scratch: str) -> Repository:
    """The repository with a copy of its index, and a store of its own for new objects."""
    files.write_atomically(f"{scratch}/objects/info/alternates", os.fsencode(f"{repository.objects_folder}\n"))
    copy_index(repository, f"{scratch}/index")
    return repository.with_env(GIT_INDEX_FILE=f"{scratch}/index", GIT_OBJECT_DIRECTORY=f"{scratch}/objects")


def copy_index(repository: Repository, copy: str) -> None:
    if os.path.exists(repository.index_file):
        with open(repository.index_file, "rb") as index:
            status = os.fstat(index.fileno())
            files.write_atomically(copy, index.read())
        # Git distrusts entries that are as new as the index, so the copy must not look newer.
        os.utime(copy, ns=(status.st_atime_ns, status.st_mtime_ns))


def stage_everything(repository: Repository, scratch: str) -> Repository:
    """The repository as it would be after `git add -A`, in a scratch index and object store.

    So git itself applies filters, line endings, encodings and sparse rules, and the user's index stays as it is.
    """
    staged = in_scratch(repository, scratch)
    if staged.start(*SCRATCH_OPTIONS, "add", "-A").finish() is None:
        staged.run(*SCRATCH_OPTIONS, "add", "-A", "--sparse", "--", ".", *_unborn_repositories(staged))
    return staged


def _unborn_repositories(repository: Repository) -> list[str]:
    """Git refuses to add a nested repository that has no commit, and so nothing of one can be in a change."""
    nested = [path for path in fields(repository.run("ls-files", "-z", "-o", "--exclude-standard")) if path[-1] == "/"]
    unborn = (
        path for path in nested if repository.ask("--git-dir", f"{path}.git", "rev-parse", "--verify", "HEAD") is None
    )
    return [f":(exclude,literal){path}" for path in unborn]
