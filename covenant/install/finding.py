"""How hooks find pdks: by one search, which `init` helps by remembering its own command in the clone."""

import os
import shlex
import shutil
import sys
from pathlib import Path

from covenant.core.files import read_bytes
from covenant.git.hooks import REMEMBERED_COMMAND
from covenant.install.plan import EXECUTABLE, InstallPlan, refuse, template

ENVIRONMENTS = (".venv", "venv")


def search_script() -> str:
    """The shell functions `find_pdks` and `ask_resident`."""
    return template("hooks", "find-pdks.sh") + "\n" + template("hooks", "ask-resident.sh").rstrip()


def own_command() -> str | None:
    """The one that is running, or else the one on PATH. Links stay, since an upgrade moves what they lead to."""
    command: str | None = sys.argv[0]
    if os.path.basename(sys.argv[0]) not in ("pdks", "polydeukes"):
        command = shutil.which("pdks")
    return command and os.path.abspath(command)


def remember_pdks(plan: InstallPlan) -> None:
    """Raises Failure if no hook could find it."""
    command = own_command()
    if command and plan.repository and "\n" not in command:
        path = Path(plan.repository.common_dir, REMEMBERED_COMMAND)
        script = os.fsencode(f'#!/bin/sh\n#{command}\nexec {shlex.quote(command)} "$@"\n')
        if plan.read(path) == script or os.path.realpath(command) == str(path):
            plan.keep(path)
        else:
            plan.write(path, script, EXECUTABLE)
    else:
        usual = ["pdks", os.path.expanduser("~/.local/bin/pdks")]
        usual += [f"{plan.root}/{folder}/bin/pdks" for folder in ENVIRONMENTS]
        if not any(map(shutil.which, usual)):
            raise refuse("a hook could not run pdks: put it on PATH, or install it in this project's .venv")
    risk = uv_would_remove(str(plan.root))
    if risk:
        plan.next_steps.append(f"{risk}. {KEEP_FROM_UV}")


KEEP_FROM_UV = "Install pdks with `uv tool install`, or add it to the project with `uv add --dev`."


def uv_would_remove(root: str) -> str | None:
    """`uv sync` takes out of `.venv` whatever the project does not depend on."""
    command = own_command()
    if command is None or os.path.realpath(os.path.dirname(command)) != os.path.realpath(f"{root}/.venv/bin"):
        return None
    lock, project, settings = (
        read_bytes(f"{root}/{name}") for name in ("uv.lock", "pyproject.toml", ".venv/pyvenv.cfg")
    )
    uses_uv = lock is not None or (project is not None and b"\nuv = " in (settings or b""))
    if not uses_uv or any(b"pdks-covenant" in (text or b"") for text in (lock, project)):
        return None
    return "`uv sync` would remove pdks from .venv, and the hooks would then refuse everything"
