"""Running git."""

import contextlib
import os
import subprocess
from collections.abc import Mapping, Sequence
from typing import IO, cast

from covenant.core import caller
from covenant.core.errors import Failure

# Replace refs would show commits other than those that a push sends; optional locks would write to the index.
_GLOBAL_OPTIONS = ("--no-replace-objects", "--no-optional-locks")
# Without it, glibc takes and gives back zlib's memory for each object that git writes, which doubles the time.
_ROOM_FOR_ZLIB = {"MALLOC_TOP_PAD_": str(4 << 20)}


class Process:
    """A git command that starts at once and is collected later, so that several can run side by side."""

    def __init__(self, cwd: str, args: Sequence[str], env: Mapping[str, str] | None = None) -> None:
        command = ["git", "-C", cwd, *_GLOBAL_OPTIONS, *args]
        pipe = subprocess.PIPE
        if env is None:
            env = caller.program_environment()
        env = _ROOM_FOR_ZLIB | dict(env)
        try:
            self._process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=pipe, env=env)
        except FileNotFoundError:
            raise Failure("git-failed", "git is not on PATH") from None
        self.stdin = cast(IO[bytes], self._process.stdin)
        self.stdout = cast(IO[bytes], self._process.stdout)
        self.complaint = b""

    def communicate(self, stdin: bytes = b"") -> tuple[int, bytes]:
        """Feed the input and wait for the end. The exit status and the output."""
        output, self.complaint = self._process.communicate(stdin)
        return self._process.returncode, output

    def finish(self, stdin: bytes = b"") -> bytes | None:
        """The output, or None if git failed."""
        status, output = self.communicate(stdin)
        return None if status else output

    def output(self, stdin: bytes = b"") -> bytes:
        """As `finish`, but a failure raises with git's own words."""
        output = self.finish(stdin)
        if output is None:
            raise self.failure()
        return output

    def abandon(self) -> None:
        """Hang up on a git that is waiting for input or still talking."""
        with contextlib.suppress(BrokenPipeError), self._process:
            pass

    def failure(self) -> Failure:
        caller.require()  # With all of the caller's variables git may succeed, as when it must fetch a blob.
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
