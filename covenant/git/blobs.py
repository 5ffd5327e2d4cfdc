"""Reading blobs through `git cat-file --batch`."""

import contextlib
import fcntl
import os
from collections.abc import Iterator
from typing import Self

from covenant.core.errors import Failure
from covenant.core.files import names_in
from covenant.core.observation import Side, oversized, side_of, stated_size
from covenant.core.text import MAX_TEXT_BYTES, SNIFF_BYTES
from covenant.git.repository import Repository

# Requests sent ahead of the answers. They must fit in the smallest pipe, or both ends would wait to write.
_WINDOW, _WINDOW_BYTES = 128, 2048
_WORTH_A_STREAM = 24
_PIPE_BYTES = 1 << 20
_POINTER_SIZES = range(120, 1024)


class _Batch:
    """One cat-file process. Answers come in the order of the requests."""

    def __init__(self, repository: Repository, mode: str = "--batch") -> None:
        self._process = repository.start("cat-file", mode, "--follow-symlinks")
        self._answers = self._process.stdout
        self._unread = 0

    def request(self, names: list[str]) -> None:
        try:
            self._process.stdin.write(os.fsencode("".join(f"{name}\n" for name in names)))
            self._process.stdin.flush()
        except BrokenPipeError:
            raise self._failure() from None

    def answer(self, kind: bytes = b"blob") -> tuple[bytes, bool] | None:
        """An object and whether it is whole: of one above the limit only the start is read. None for no such object."""
        while self._unread:
            self._unread -= len(self._read(min(self._unread, _PIPE_BYTES)))
        *words, last = self._answers.readline().split() or [b""]
        if not words:
            raise self._failure()
        if not last.isdigit():
            return None
        size = int(last)
        data = self._read(size if size <= MAX_TEXT_BYTES else SNIFF_BYTES)
        self._unread = size - len(data) + 1
        return (data, len(data) == size) if words[-1] == kind else None

    def size(self) -> int | None:
        """The answer of `--batch-check`. None for no such object."""
        words = self._answers.readline().split()
        if not words:
            raise self._failure()
        return int(words[-1]) if words[-1].isdigit() else None

    def widen(self) -> None:
        """Let git inflate further ahead of us."""
        with contextlib.suppress(AttributeError, OSError):  # Only Linux can.
            fcntl.fcntl(self._process.stdout, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)

    def close(self) -> None:
        self._process.abandon()

    def _read(self, size: int) -> bytes:
        data = self._answers.read(size)
        if len(data) < size:
            raise self._failure()
        return data

    def _failure(self) -> Failure:
        self._process.finish()
        return self._process.failure()


class _Stream:
    """Blobs that will be wanted in a known order, which git inflates on another core meanwhile."""

    def __init__(self, repository: Repository, ids: list[str]) -> None:
        self.batch = _Batch(repository)
        self.batch.widen()
        self._ids = ids
        self._sent = self._taken = 0
        self._refill()

    def is_next(self, blob: str) -> bool:
        return self._taken < len(self._ids) and self._ids[self._taken] == blob

    def will_have(self, blob: str) -> bool:
        return blob in self._ids[self._taken : self._sent]

    def take(self, blob: str) -> tuple[bytes, bool] | None:
        while True:
            wanted = self.is_next(blob)
            answer = self.batch.answer()
            self._taken += 1
            self._refill()
            if wanted:
                return answer

    def _refill(self) -> None:
        if self._sent - self._taken <= _WINDOW // 2 and self._sent < len(self._ids):
            more = self._ids[self._sent : self._taken + _WINDOW]
            self.batch.request(more)
            self._sent += len(more)


class Blobs:
    """Git is started at once, so that it is ready by the time it is asked."""

    def __init__(self, repository: Repository) -> None:
        self._repository = repository
        self._batch = _Batch(repository)
        self._streams: list[_Stream] = []
        self._sizes: _Batch | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def expect(self, *orders: list[str]) -> None:
        self._close_streams()
        self._streams = [_Stream(self._repository, ids) for ids in orders if len(ids) >= _WORTH_A_STREAM]

    def find(self, name: str) -> bytes | None:
        """A small file, such as `HEAD:config`, or None if there is none."""
        self._batch.request([name])
        answer = self._batch.answer()
        return answer[0] if answer and answer[1] else None

    def trees(self, names: list[str]) -> Iterator[bytes]:
        """Folders such as `HEAD:src/`, as git stores them. Empty for one that is not there."""
        window: list[str] = []
        for number, name in enumerate(names, 1):
            window.append(name.replace("\n", "/"))  # Git cannot be asked for a name with a line break.
            if number == len(names) or sum(map(len, window)) > _WINDOW_BYTES:
                self._batch.request(window)
                answers = [self._batch.answer(b"tree") for _ in window]
                yield from (answer[0] if answer else b"" for answer in answers)
                window = []

    def text(self, blob: str, path: str) -> Side:
        streams = [each for each in self._streams if each.is_next(blob)]
        streams = streams or [each for each in self._streams if each.will_have(blob)]
        if not streams:
            self._batch.request([blob])
        answer = streams[0].take(blob) if streams else self._batch.answer()
        if answer is None:
            raise _no_object(blob, path)
        data, whole = answer
        return side_of(data) if whole else oversized(path, data)

    def size(self, blob: str, path: str) -> int:
        """Only a blob that could be a Git LFS pointer is read."""
        self._sizes = self._sizes or _Batch(self._repository, "--batch-check")
        self._sizes.request([blob])
        size = self._sizes.size()
        if size is None:
            raise _no_object(blob, path)
        if size in _POINTER_SIZES:
            return stated_size(self.find(blob) or b"")
        return size

    def close(self) -> None:
        if self._sizes:
            self._sizes.close()
        self._close_streams()
        self._batch.close()

    def _close_streams(self) -> None:
        for stream in self._streams:
            stream.batch.close()


def _no_object(blob: str, path: str) -> Failure:
    return Failure("git-failed", f"git has no object {blob} for {path}; fetch it, or run `git fsck`")


def fetch_missing(repository: Repository, commits: list[str], wanted: set[str]) -> None:
    """In a partial clone, get blobs in one fetch. Left alone, git would make a round trip for each."""
    if len(wanted) < 2 or not any(
        name.endswith(".promisor") for name in names_in(f"{repository.common_dir}/objects/pack")
    ):
        return
    revisions = "".join(f"{commit}\n" for commit in commits).encode()
    listed = repository.start("rev-list", "--objects", "--no-walk", "--missing=print", "--stdin").finish(revisions)
    missing = wanted & {line[1:] for line in os.fsdecode(listed or b"").split("\n") if line.startswith("?")}
    promisors = repository.ask("config", "--name-only", "--get-regexp", r"^remote\..*\.promisor$")
    if missing and promisors:
        remote = promisors.split("\n")[0].removeprefix("remote.").removesuffix(".promisor")
        options = ["--no-tags", "--no-write-fetch-head", "--recurse-submodules=no", "--filter=blob:none", "--stdin"]
        fetch = repository.start("-c", "fetch.negotiationAlgorithm=noop", "fetch", *options, "--", remote)
        fetch.finish("".join(f"{blob}\n" for blob in missing).encode())
