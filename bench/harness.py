"""What the benchmarks share: a real repository, a policy, and timing commands side by side."""

import json
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path

BARE_PYTHON = [sys.executable, "-c", "pass"]
PDKS = str(Path(sys.executable).with_name("pdks"))
ENV = {
    "PATH": f"{Path(PDKS).parent}{os.pathsep}{os.environ['PATH']}",
    "HOME": os.environ["HOME"],
    "LANG": "C.UTF-8",
    "PDKS_RESIDENT": "0",
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_COUNT": "1",
    "GIT_CONFIG_KEY_0": "gc.auto",
    "GIT_CONFIG_VALUE_0": "0",
    **{f"GIT_{who}_NAME": "Bench" for who in ("AUTHOR", "COMMITTER")},
    **{f"GIT_{who}_EMAIL": "bench@example.invalid" for who in ("AUTHOR", "COMMITTER")},
}
WITH_RESIDENT = {"PDKS_RESIDENT": "1"}
_PAUSE_SECONDS = 0.02  # So that what a resident does after one call is not charged to the next command.

# Valid in ECMAScript, in Python and for `grep -P`, so that every tool gets the same work.
PATTERNS = [
    r"\bconsole\.log\(",
    r"\bipdb\.set_trace\(",
    r"\bpudb\b",
    r"DO NOT COMMIT",
    r"AKIA[0-9A-Z]{16}",
    r"ghp_[A-Za-z0-9]{36}",
    r"xox[bp]-[0-9]{10}",
    r"^<{7} ",
    r"verify\s*=\s*False\b.*requests",
    r"yaml\.unsafe_load\(",
    r"\bimport requests\b",
    r"from django\.\w+ import \*",
    r"@pytest\.mark\.(skip|only)\b",
    r"\bchmod 777\b",
    r"password\s*=\s*'hunter\d'",
    r"\bHACK!",
    r"print\(.*\bdebugme\b",
    r"except BaseException as ignored",
    r"\bsleep\(\d{5,}\)  # wait",
    r"https?://staging\.internal",
]


def twenty_rules(scope="**/*.py"):
    return [
        {"id": f"rule-{number}", "enforce": "block", "in": scope, "forbid": pattern}
        for number, pattern in enumerate(PATTERNS)
    ]


def sh(script, cwd, **env):
    done = subprocess.run(["sh", "-ec", script], cwd=cwd, env=ENV | env, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{script}\n{done.stdout}{done.stderr}")
    return done.stdout


def start_resident(root, env=ENV):
    """Returns once it answers: a client that gets an answer never imports the supervisor."""
    idle = json.dumps({"hook_event_name": "Notification", "cwd": str(root)}).encode()
    env = env | WITH_RESIDENT | {"PYTHONPROFILEIMPORTTIME": "1"}
    for _ in range(100):
        done = subprocess.run(["pdks", "hook", "claude-code"], input=idle, cwd=root, env=env, capture_output=True)
        if b"covenant.core.supervisor" not in done.stderr:
            return
        time.sleep(0.1)
    sys.exit(f"no resident answers in {root}")


def write_config(root, config):
    (Path(root) / "polydeukes.config.yaml").write_text(json.dumps(config, indent=1))


def stdlib_repository(root, config):
    """Commit the standard library's Python files with a config. Returns their paths."""
    library, root = Path(sysconfig.get_path("stdlib")), Path(root)
    sources = sorted(path for path in library.rglob("*.py") if "site-packages" not in path.parts)
    copies = [root / "lib" / source.relative_to(library) for source in sources]
    for source, copy in zip(sources, copies, strict=True):
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(source, copy)
    write_config(root, config)
    sh("git init -q -b main; echo .polydeukes/ >> .git/info/exclude; git add -A; git commit -qm base; git gc -q", root)
    return copies


class Command:
    """One or more processes, timed together. Each is an argument list, or a pair of one and its input."""

    def __init__(self, *steps, cwd=None, expect=0, env=None, before=None):
        self.steps = [step if isinstance(step, tuple) else (step, b"") for step in steps]
        self.cwd, self.expect, self.env, self.before = cwd, expect, ENV | (env or {}), before

    def seconds(self):
        if self.before:
            self.before()
        time.sleep(_PAUSE_SECONDS)
        start = time.perf_counter()
        for argv, stdin in self.steps:
            done = subprocess.run(argv, input=stdin, cwd=self.cwd, env=self.env, capture_output=True)
            if done.returncode != self.expect:
                sys.exit(
                    f"{argv} exited {done.returncode}, not {self.expect}:\n{done.stdout[-800:]}{done.stderr[-800:]}"
                )
        return time.perf_counter() - start


def race(commands, rounds=31, budget=5):
    """Median milliseconds by name. The commands take turns, so that a busy moment costs them all alike."""
    warm = {name: min(command.seconds() for _ in range(2)) for name, command in commands.items()}
    times = {name: [] for name in commands}
    for number in range(rounds):
        for name, command in commands.items():
            if number < 3 or number * warm[name] < budget:
                times[name].append(command.seconds())
    return {name: 1000 * statistics.median(each) for name, each in times.items()}


def peak_megabytes(argv, cwd, stdin=b""):
    """Exit code, seconds, and the largest resident size of the command or any process that it waited for."""
    probe = (
        "import resource, subprocess, sys, time; start = time.perf_counter();"
        "code = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL).returncode;"
        "print(code, time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    done = subprocess.run([sys.executable, "-c", probe, *argv], input=stdin, cwd=cwd, env=ENV, capture_output=True)
    code, seconds, size = done.stdout.split()
    return int(code), float(seconds), int(size) / (1 << 20 if sys.platform == "darwin" else 1 << 10)


def show(title, medians, against):
    print(f"\n{title}")
    for name, milliseconds in medians.items():
        print(f"  {name:34}{milliseconds:9.1f} ms {milliseconds / medians[against]:7.2f} x {against}")
    sys.stdout.flush()
