"""Running git. `subprocess` costs more to import than git takes to answer, so this spawns it directly."""

from __future__ import annotations

import os
import select

from covenant.core.errors import Failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Mapping, Sequence

# Replace refs would show commits other than those that a push sends; optional locks would write to the index.
_GLOBAL_OPTIONS = ("--no-replace-objects", "--no-optional-locks")
_CHUNK = 1 << 16


class Process:
    """A git command that starts at once and is collected later, so that several can run side by side."""

    def __init__(self, cwd: str, args: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        (their_in, self.stdin), (self.stdout, their_out), (self.stderr, their_err) = os.pipe(), os.pipe(), os.pipe()
        theirs = (their_in, their_out, their_err)
        try:
            self._pid = os.posix_spawnp(
                "git",
                ["git", "-C", cwd, *_GLOBAL_OPTIONS, *args],
                os.environ if env is None else env,
                file_actions=[(os.POSIX_SPAWN_DUP2, end, number) for number, end in enumerate(theirs)],
            )
        except FileNotFoundError:
            raise Failure("git-failed", "git is not on PATH") from None
        finally:
            for end in theirs:
                os.close(end)
        self.complaint = b""
        self._running = True

    def finish(self, stdin: bytes = b"") -> bytes | None:
        """Feed the input and wait for the end. The output, or None if git failed."""
        heard: dict[int, list[bytes]] = {self.stdout: [], self.stderr: []}
        reading, writing, unsent = list(heard), [self.stdin], memoryview(stdin)
        os.set_blocking(self.stdin, False)
        while reading:
            if writing and not unsent:
                os.close(writing.pop())
            readable, writable, _ = select.select(reading, writing, [])
            if writable:
                unsent = self._send(unsent)
            for end in readable:
                heard[end].append(os.read(end, _CHUNK))
                if not heard[end][-1]:
                    reading.remove(end)
        self.complaint += b"".join(heard[self.stderr])
        return None if self._end(*heard, *writing) else b"".join(heard[self.stdout])

    def abandon(self) -> None:
        """Hang up on a git that is waiting for input or still talking."""
        if self._running:
            self._end(self.stdin, self.stdout, self.stderr)

    def _end(self, *pipes: int) -> int:
        self._running = False
        for end in pipes:
            os.close(end)
        return os.waitpid(self._pid, 0)[1]

    def output(self, stdin: bytes = b"") -> bytes:
        """As `finish`, but a failure raises with git's own words."""
        out = self.finish(stdin)
        if out is None:
            raise self.failure()
        return out

    def _send(self, data: memoryview) -> memoryview:
        """Write what fits and return the rest."""
        try:
            return data[os.write(self.stdin, data) :]
        except BrokenPipeError:
            return data[:0]

    def failure(self) -> Failure:
        lines = self.complaint.decode(errors="replace").splitlines()
        causes = [line for line in lines if line.startswith(("fatal:", "error:"))] or lines or ["it was stopped"]
        return Failure("git-failed", f"git failed: {causes[0].removeprefix('fatal: ')}")


def query(cwd: str, *args: str, stdin: bytes = b"") -> bytes | None:
    """The output of a git command, or None if it failed."""
    return Process(cwd, args).finish(stdin)


def untied_env(cwd: str) -> dict[str, str]:
    """Without the variables that tie git to this repository. Credentials and other settings stay."""
    local = os.fsdecode(query(cwd, "rev-parse", "--local-env-vars") or b"").split()
    return {name: value for name, value in os.environ.items() if name not in local or "CONFIG" in name}


def fields(output: bytes) -> list[str]:
    """The NUL-terminated fields of `-z` output."""
    return os.fsdecode(output).split("\0")[:-1]
