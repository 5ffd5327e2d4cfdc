"""The resident's main process. It never sees a call, so no call can leave anything behind for the next."""

import contextlib
import gc
import os
import selectors
import signal
import sys
import sysconfig
import time
from collections.abc import Callable
from pathlib import Path

from covenant.core.resources import PACKAGE, data_path
from covenant.git.repository import find_repository
from covenant.resident import client
from covenant.resident.attendant import attend
from covenant.resident.memory import PageUse
from covenant.resident.rights import Rights

IDLE_SECONDS = 30 * 60
_LOOK_SECONDS = 2


class Resident:
    """`lock` is the open lock file, which its starter has locked."""

    def __init__(self, command: str, project: str, lock: int, run: Callable[[list[str]], int]) -> None:
        self.project = project
        self.run = run
        self._lock = lock
        self._package_files = [os.fsencode(command), *_package_files()]
        self._package_state = _state_of(self._package_files)
        self._last_call = time.monotonic()
        self.lifeline, self._our_lifeline = os.pipe()

        repository = find_repository(project)
        if repository:
            self.rights = Rights(repository.git_dir, repository.ask("--exec-path"))
        else:
            self.rights = Rights(None, None)

        self.desk = client.desk_of(project)
        self._bell_path = Path(self.desk, "bell")
        self._clear_desk()

    def serve(self) -> None:
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # Nobody waits for an attendant.
        gc.collect()
        gc.freeze()  # A collection in a child would copy every page that it looks at.
        self.pages = PageUse()
        os.mkfifo(self._bell_path, 0o600)
        self.bell = os.open(self._bell_path, os.O_RDWR)
        self._places = self._find_places()
        try:
            was_admitted = False  # A worker that admits a call has just made sure that the package is the same.
            while was_admitted or self._is_wanted():
                news = self._fork_attendant()
                while not _wait_for(news):
                    if not self._is_wanted():
                        return
                was_admitted = bool(os.read(news, 1))
                if was_admitted:
                    self._last_call = time.monotonic()
                    _wait_for(news, self.bell)  # A fork now would slow this call, so it waits until it is needed.
                os.close(news)
        finally:
            self._leave()

    def _clear_desk(self) -> None:
        """A caller holds its files open, so it loses nothing."""
        for path in Path(self.desk).iterdir():
            if path.name != "lock":
                path.unlink(missing_ok=True)

    def _leave(self) -> None:
        lock = Path(self.desk, "lock")
        with contextlib.suppress(OSError):
            if not os.path.samestat(lock.stat(), os.fstat(self._lock)):
                return  # The desk was removed, and is another resident's by now.
            self._clear_desk()
            lock.unlink()
            with contextlib.chdir(client.folder()):
                os.removedirs(os.path.relpath(self.desk, client.folder()))

    def is_current(self) -> bool:
        return _state_of(self._package_files) == self._package_state

    def _is_wanted(self) -> bool:
        is_idle = time.monotonic() - self._last_call > IDLE_SECONDS
        return not is_idle and self._find_places() == self._places and self.is_current()

    def _find_places(self) -> list[int | None]:
        places: list[int | None] = []
        for path in (self.project, f"{self.project}/.git", self._bell_path):
            try:
                places.append(os.stat(path).st_ino)
            except OSError:
                places.append(None)
        return places

    def _fork_attendant(self) -> int:
        """A pipe that gives a byte when the attendant has a call, and closes when it ends."""
        news, their_news = os.pipe()
        if os.fork() == 0:
            try:
                for descriptor in (news, self._lock, self._our_lifeline):
                    os.close(descriptor)
                os.setsid()  # A call that has begun is finished, whatever becomes of the resident.
                signal.signal(signal.SIGCHLD, signal.SIG_DFL)
                attend(self, lambda: _tell(their_news))
            finally:
                os._exit(0)
        os.close(their_news)
        return news


def _tell(pipe: int) -> None:
    with contextlib.suppress(BrokenPipeError):
        os.write(pipe, b".")


def _wait_for(*sources: int) -> bool:
    with selectors.PollSelector() as selector:
        for source in sources:
            selector.register(source, selectors.EVENT_READ)
        return bool(selector.select(_LOOK_SECONDS))


def _package_files() -> list[bytes]:
    """All that an import has read. The folder of the libraries changes whenever one is installed or removed."""
    found = [*Path(PACKAGE).rglob("*.py"), *Path(PACKAGE, "policy").rglob("*.yaml")]
    found += [*Path(data_path("adapters")).glob("*/*.json"), *Path(data_path("schema")).iterdir()]
    found += [Path(sysconfig.get_path("purelib")), Path(sys.executable)]
    return [bytes(path) for path in found]


def _state_of(paths: list[bytes]) -> list[int] | None:
    try:
        return [os.stat(path).st_ctime_ns for path in paths]
    except OSError:
        return None
