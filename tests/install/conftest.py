import os

import pytest

from covenant.install import run_init


@pytest.fixture
def init(project, monkeypatch):
    """`pdks init` in this process, under the project's environment."""
    for name in [name for name in os.environ if name.startswith(("GIT_", "XDG_"))]:
        monkeypatch.delenv(name)
    for name, value in project.env.items():
        monkeypatch.setenv(name, value)
    return lambda target, folder=".": "".join(run_init(target, str(project.root / folder)))


@pytest.fixture
def stand_in(project):
    """Make a program from a shell script, and give a PATH that has it and no pdks besides."""
    tools = project.folder / "tools"
    tools.mkdir()
    for name in ("bash", "sh", "git", "awk", "sleep", "pkill", "cat"):
        if found := project.run(f"type -P {name}").out.strip():
            (tools / name).symlink_to(found)

    def stand_in(name=None, script=""):
        if name:
            (tools / name).parent.mkdir(parents=True, exist_ok=True)
            (tools / name).write_text(f"#!/bin/sh\n{script}\n")
            (tools / name).chmod(0o755)
        return str(tools)

    return stand_in
