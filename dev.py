#!/usr/bin/env python3
"""From a fresh clone, with only git and Python: `python3 dev.py demo`, `test` or `lint`. Each sets up .venv first."""

import hashlib
import os
import subprocess
import sys
import tempfile
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BIN = ROOT / ".venv" / "bin"
BUILT_FROM = ("pyproject.toml", "hatch_build.py", "covenant/launcher.py")  # A change to one needs a new install.

POLICY = """\
disciplines:
  - id: no-print
    enforce: block
    in: src/**/*.py
    forbid: '\\bprint\\('
    why: Output goes through logging, so that it can be turned off.
"""


def install(extra):
    stamp = BIN.parent / f"installed{extra}"
    wanted = hashlib.sha256(b"".join((ROOT / name).read_bytes() for name in BUILT_FROM)).hexdigest()
    if stamp.exists() and stamp.read_text() == wanted:
        return
    print("Installing into .venv ...", flush=True)
    venv.create(BIN.parent, with_pip=True, symlinks=True)
    pip = [BIN / "python", "-m", "pip", "install", "--quiet"]
    # Launchers that an older pip writes import `re`, which adds a third to every hook call.
    subprocess.run([*pip, "pip>=25.2"], check=True)
    subprocess.run([*pip, "--editable", f"{ROOT}{extra}"], check=True)
    stamp.write_text(wanted)


def demo(arguments):
    install("")
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env["GIT_CONFIG_GLOBAL"] = os.devnull
    git = ["git", "-c", "user.name=Demo", "-c", "user.email=demo@example.invalid"]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "src/app.py")
        source.parent.mkdir()
        source.write_text("def total(prices):\n    return sum(prices)\n")
        Path(folder, "polydeukes.config.yaml").write_text(POLICY)
        for step in (["init", "-q"], ["add", "-A"], ["commit", "-qm", "Adopt a policy"]):
            subprocess.run([*git, *step], cwd=folder, env=env, check=True)
        source.write_text("def total(prices):\n    print(prices)\n    return sum(prices)\n")
        subprocess.run([*git, "add", "-A"], cwd=folder, env=env, check=True)
        print(f"$ cat polydeukes.config.yaml\n{POLICY}\n$ git diff --staged", flush=True)
        subprocess.run([*git, "--no-pager", "diff", "--staged"], cwd=folder, env=env, check=True)
        print("\n$ pdks covenant check", flush=True)
        code = subprocess.run([BIN / "pdks", "covenant", "check"], cwd=folder, env=env).returncode
    print(f"(exit {code})")
    return 0 if code == 2 else 1


def test(arguments):
    install("[dev]")
    return subprocess.run([BIN / "pytest", "-n", "auto", *arguments], cwd=ROOT).returncode


def lint(arguments):
    install("[dev]")
    checks = [["ruff", "check", "."], ["mypy"], ["lint-imports"]]
    return max([subprocess.run([BIN / tool, *rest], cwd=ROOT).returncode for tool, *rest in checks])


if __name__ == "__main__":
    tasks = {"demo": demo, "test": test, "lint": lint}
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("pdks needs Python 3.11 or later")
    if len(sys.argv) < 2 or sys.argv[1] not in tasks:
        sys.exit(__doc__)
    sys.exit(tasks[sys.argv[1]](sys.argv[2:]))
