"""A throw-away project under the starter policy, and what commands cost in it."""

import base64
import contextlib
import fcntl
import itertools
import json
import os
import random
import subprocess
import sys
import tempfile
import termios
import threading
from pathlib import Path
from typing import NamedTuple

import yaml
from harness import ENV, PDKS, sh

# A small parent, since a child's peak starts at its parent's size. On Linux it adopts the orphans, so they count too.
_METER = """
import contextlib, ctypes, os, resource, sys
with contextlib.suppress(AttributeError):
    ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)
_, status = os.waitpid(os.posix_spawnp(sys.argv[1], sys.argv[1:], os.environ), 0)
with contextlib.suppress(ChildProcessError):
    while True:
        os.wait()
used = resource.getrusage(resource.RUSAGE_CHILDREN)
print("\\n", os.waitstatus_to_exitcode(status), used.ru_utime + used.ru_stime, used.ru_maxrss)
"""
_MEGABYTE = 1 << 20 if sys.platform == "darwin" else 1 << 10


class Cost(NamedTuple):
    seconds: float  # Processor time, children included.
    megabytes: float  # The peak of the largest process.
    output: str = ""

    def __add__(self, other):
        return Cost(self.seconds + other.seconds, max(self.megabytes, other.megabytes), self.output + other.output)

    def __str__(self):
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


class Sandbox:
    def __init__(self, root):
        self.root = root
        self._calls = itertools.count()
        self.sh("git init -q -b main; pdks init git; pdks init claude-code")
        self.commit()

    def sh(self, script):
        return sh(script, self.root)

    def write(self, files):
        for folder in {Path(name).parent for name in files}:
            (self.root / folder).mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            (self.root / name).write_bytes(content.encode() if isinstance(content, str) else content)

    def stage(self, files=None):
        self.write(files or {})
        self.sh("git -c core.bigFileThreshold=1 add -A")  # Into one pack, which is quicker.

    def commit(self, files=None):
        self.stage(files)
        self.sh("git commit -q --no-verify --allow-empty -m work")

    def configure(self, **keys):
        with (self.root / "polydeukes.config.yaml").open("a") as config:
            yaml.safe_dump(keys, config)
        self.commit()

    def run(self, *argv, stdin=b"", expect=0, typed=None):
        """`typed` is a person's answer to a prompt."""
        meter = [sys.executable, "-IS", "-c", _METER, *argv]
        env = ENV | {"CLAUDE_PROJECT_DIR": str(self.root)} if "hook" in argv else ENV
        with _person_who_types(typed) if typed else contextlib.nullcontext() as sit_down:
            done = subprocess.run(meter, input=stdin, cwd=self.root, env=env, capture_output=True, preexec_fn=sit_down)
        output, code, seconds, size = done.stdout.decode(errors="replace").rsplit(" ", 3)
        output += done.stderr.decode(errors="replace")
        if int(code) != expect or "could not check" in output:
            raise RuntimeError(f"{' '.join(argv)} exited {code}, and should exit {expect}: {output[-600:]}")
        return Cost(float(seconds), int(size) / _MEGABYTE, output)

    def pdks(self, *args, **options):
        return self.run(PDKS, *args, **options)

    def payload(self, event, **fields):
        return json.dumps({"hook_event_name": event, "session_id": "bench", "cwd": str(self.root)} | fields).encode()

    def hook(self, event, expect=0, **fields):
        return self.pdks("hook", "claude-code", stdin=self.payload(event, **fields), expect=expect)

    def before(self, command):
        return self.hook("PreToolUse", tool_name="Bash", tool_input={"command": command}, tool_use_id="never-run")

    def call(self, command, effect=None, expect=0):
        """The cost of the hook before a command and of the one after it. `effect` stands in for running it."""
        call = {"tool_name": "Bash", "tool_input": {"command": command}, "tool_use_id": f"call-{next(self._calls)}"}
        before = self.hook("PreToolUse", **call)
        if effect:
            effect()
        else:
            self.sh(command)
        return before, self.hook("PostToolUse", expect, **call, tool_response={})

    def stop(self, expect=0):
        return self.hook("Stop", expect, stop_hook_active=False)


@contextlib.contextmanager
def _person_who_types(answer):
    """Gives the function by which a child makes their terminal its own."""
    screen, device = os.openpty()

    def reply():
        shown = b""
        with contextlib.suppress(OSError):
            while not shown.endswith(b": ") or answer.encode() not in shown:
                shown = shown[-200:] + os.read(screen, 1 << 16)
            os.write(screen, f"{answer}\n".encode())

    def sit_down():
        os.setsid()
        fcntl.ioctl(device, termios.TIOCSCTTY, 0)

    person = threading.Thread(target=reply)
    person.start()
    try:
        yield sit_down
    finally:
        os.close(device)
        person.join()
        os.close(screen)


@contextlib.contextmanager
def sandbox():
    with tempfile.TemporaryDirectory() as folder:
        yield Sandbox(Path(folder).resolve())


def best(measure, runs=3):
    return min(measure() for _ in range(runs))


def encoded_picture(size):
    return base64.b64encode(random.Random(1).randbytes(size * 3 // 4))


def code(number, lines=20):
    return "".join(f"def step_{number}_{line}(value):\n    return compute(value, {line})\n" for line in range(lines))


def tests(number):
    return "".join(f"def test_{number}_{line}():\n    assert total({line}) == {number}\n" for line in range(20))


SHAPES = {
    "code": lambda number: (f"src/d{number // 50}/m{number}.py", code(number)),
    "tests": lambda number: (f"tests/d{number // 50}/test_{number}.py", tests(number)),
    "text": lambda number: (f"notes/{number}.md", f"Note {number} says something plain.\n" * 200),
    "binary": lambda number: (f"art/{number}/icon.png", b"\x89PNG\0\xff" + random.Random(number).randbytes(2000)),
}


def files(count, *shapes):
    """By path. With several shapes, they take turns."""
    makers = itertools.cycle([SHAPES[shape] for shape in shapes or SHAPES])
    return dict(make(number) for number, make in zip(range(count), makers, strict=False))


def edited(originals):
    return {
        name: content + (b"\0" if isinstance(content, bytes) else "# More.\n") for name, content in originals.items()
    }
