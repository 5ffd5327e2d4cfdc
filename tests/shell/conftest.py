import os
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent


@pytest.fixture(scope="session")
def shop(tmp_path_factory):
    """The project that `shop.sh` builds. Tests that run commands work in a copy."""
    root = tmp_path_factory.mktemp("shell").resolve() / "shop"
    root.mkdir()
    env = {"PATH": os.environ["PATH"], "HOME": str(root.parent), "GIT_CONFIG_NOSYSTEM": "1"}
    subprocess.run(["bash", HERE / "shop.sh"], cwd=root, env=env, check=True, capture_output=True)
    return root


@pytest.fixture(scope="session")
def samples():
    """The commands of each file in `samples`, by its name. A line that starts with a tab continues a command."""

    def commands(path):
        lines = path.read_text().replace("\n\t", "\0").splitlines()
        return [line.replace("\0", "\n") for line in lines if line and not line.startswith("#")]

    return {path.stem: commands(path) for path in (HERE / "samples").glob("*.txt")}
