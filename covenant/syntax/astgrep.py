"""Running ast-grep, sealed off from the project's own set-up for it."""

import contextlib
import functools
import json
import os
import selectors
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence

from covenant.core import caller
from covenant.core.errors import Failure
from covenant.core.resources import ast_grep_places

_TIMEOUT_SECONDS = 120
_ROOM_FOR_TREES = {"MALLOC_TOP_PAD_": str(4 << 20)}  # Without it, glibc asks for a tree's memory a page at a time.
# Left to itself, ast-grep would take up the sgconfig.yml of any folder above the one that it runs in.
_OWN_CONFIG = f"--config={os.path.join(os.path.dirname(__file__), 'sgconfig.yml')}"


@functools.cache
def program() -> str:
    """The one that was installed with this package. PATH is the project's, and could hold anything by that name."""
    path = ast_grep_places()[-1]
    if os.access(path, os.X_OK):
        return path
    raise Failure("parser-failed", f"ast-grep is not beside {sys.executable}; reinstall the package ast-grep-cli")


@contextlib.contextmanager
def started(arguments: Sequence[str], folder: str = "/", stdin: str = os.devnull) -> Iterator[subprocess.Popen[bytes]]:
    """`stdin` names a file. A process that has not ended with the block is stopped."""
    command = [program(), *arguments, _OWN_CONFIG, "--color=never"]
    environment, pipe = _ROOM_FOR_TREES | caller.program_environment(), subprocess.PIPE
    with open(stdin, "rb") as source:
        process = subprocess.Popen(command, cwd=folder, env=environment, stdin=source, stdout=pipe, stderr=pipe)
    with process:
        try:
            yield process
        finally:
            process.kill()


def finish(process: subprocess.Popen[bytes]) -> subprocess.CompletedProcess[bytes]:
    """ast-grep prints when it is done. A timeout for `communicate` would have it look for the end between sleeps."""
    with selectors.PollSelector() as selector:
        for pipe in filter(None, (process.stdout, process.stderr)):
            selector.register(pipe, selectors.EVENT_READ)
        if not selector.select(_TIMEOUT_SECONDS):
            raise Failure("parser-failed", f"ast-grep did not finish in {_TIMEOUT_SECONDS} seconds")
    output, errors = process.communicate()
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)


def run(arguments: Sequence[str]) -> subprocess.CompletedProcess[bytes]:
    with started(arguments) as process:
        return finish(process)


def complaint(done: subprocess.CompletedProcess[bytes]) -> str:
    """Of the chain of causes that ast-grep prints, the last one is the one that helps."""
    text = done.stderr.decode(errors="replace").rpartition("╰▻")[2]
    return " ".join(text.replace("^", "").split()) or f"it ended with status {done.returncode}"


def objection(language: str, config: Mapping[str, object]) -> str | None:
    """Why ast-grep does not take this rule, if it does not."""
    rule = json.dumps({**config, "id": "rule", "language": language}, ensure_ascii=False)
    done = run(["scan", f"--inline-rules={rule}", "--stdin"])
    if done.returncode:
        return complaint(done)
    return None
